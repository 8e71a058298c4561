// Prices of European call and put options.
#include "builtins.clh"

// The cumulative normal distribution, by Abramowitz and Stegun's polynomial.
static float normal(float x) {
  const float k = 1 / (1 + 0.2316419f * fabs(x));
  const float series =
      k * (0.31938153f + k * (-0.35656378f + k * (1.7814779f + k * (-1.821256f + k * 1.3302744f))));
  const float tail = 0.39894228f * exp(-0.5f * x * x) * series;
  return x > 0 ? 1 - tail : tail;
}

kernel void black_scholes(global float2* prices, global const float* spots,
                          global const float* strikes, global const float* years, float rate,
                          float volatility) {
  const uint i = get_global_id(0);
  const float spread = volatility * sqrt(years[i]);
  const float drift = (rate + 0.5f * volatility * volatility) * years[i];
  const float d = (log(spots[i] / strikes[i]) + drift) / spread;
  const float discounted = strikes[i] * exp(-rate * years[i]);
  const float call = spots[i] * normal(d) - discounted * normal(d - spread);
  prices[i] = (float2)(call, call - spots[i] + discounted);
}
