{
  global: gcnc_*;
  local: *;
};
