#include "gcnc/tests/lavapipe/lavapipe.h"

#include <algorithm>
#include <cstring>
#include <list>

#include "gcnc/tools/vulkan/pipeline.h"

namespace gcnc::test::lavapipe {
namespace {

using driver::Bytes;
using driver::Resource;
using driver::Usage;
using vulkan::check;
using vulkan::countOf;

constexpr VkImageLayout kLayout = VK_IMAGE_LAYOUT_GENERAL;

const vulkan::Device& sharedDevice() {
  static const vulkan::Device device = vulkan::Device::lavapipe();
  return device;
}

// The formats of one layout follow each other, and have Uint at the same place among the numbers.
VkFormat vulkanFormatOf(sim::TexelFormat format) {
  using enum DataFormat;
  const std::map<DataFormat, VkFormat> uints{{X8, VK_FORMAT_R8_UINT},
                                             {X8Y8, VK_FORMAT_R8G8_UINT},
                                             {X8Y8Z8W8, VK_FORMAT_R8G8B8A8_UINT},
                                             {X10Y10Z10W2, VK_FORMAT_A2B10G10R10_UINT_PACK32},
                                             {X16, VK_FORMAT_R16_UINT},
                                             {X16Y16, VK_FORMAT_R16G16_UINT},
                                             {X16Y16Z16W16, VK_FORMAT_R16G16B16A16_UINT},
                                             {X32, VK_FORMAT_R32_UINT},
                                             {X32Y32, VK_FORMAT_R32G32_UINT},
                                             {X32Y32Z32W32, VK_FORMAT_R32G32B32A32_UINT}};
  const bool isLast = format.isSrgb || format.number == NumberFormat::Float;
  const int place = isLast ? 6 : static_cast<int>(format.number);
  return static_cast<VkFormat>(uints.at(format.data) + place -
                               static_cast<int>(NumberFormat::Uint));
}

VkImageViewType viewTypeOf(const sim::ImageView& view) {
  switch (view.type) {
    case ImageDim::D1: return VK_IMAGE_VIEW_TYPE_1D;
    case ImageDim::D1Array: return VK_IMAGE_VIEW_TYPE_1D_ARRAY;
    case ImageDim::D2Array: return VK_IMAGE_VIEW_TYPE_2D_ARRAY;
    case ImageDim::D3: return VK_IMAGE_VIEW_TYPE_3D;
    case ImageDim::Cube:
      return view.layers > 6 ? VK_IMAGE_VIEW_TYPE_CUBE_ARRAY : VK_IMAGE_VIEW_TYPE_CUBE;
    default: return VK_IMAGE_VIEW_TYPE_2D;
  }
}

VkSamplerAddressMode addressModeOf(sim::Wrap wrap) {
  if (wrap == sim::Wrap::ClampToBorder) return VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER;
  if (wrap == sim::Wrap::MirrorOnceToEdge) return VK_SAMPLER_ADDRESS_MODE_MIRROR_CLAMP_TO_EDGE;
  return static_cast<VkSamplerAddressMode>(wrap);
}

struct HostBuffer {
  VkBuffer handle{};
  std::span<uint8_t> bytes;
};

struct DeviceImage {
  sim::ImageView shape;
  VkImageAspectFlags aspect{};
  VkImage handle{};
  VkImageView view{};
};

// One command buffer and all that it uses.
class Job {
 public:
  explicit Job(driver::Environment& environment) : environment_(environment) {
    const VkCommandBufferAllocateInfo info{
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = objects_.make(vkCreateCommandPool, vkDestroyCommandPool,
                                     {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO}),
        .commandBufferCount = 1};
    check(vkAllocateCommandBuffers(device_, &info, &commands_));
    const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    check(vkBeginCommandBuffer(commands_, &begin));
    common_.specializations = environment.specializations;
    pushConstants_.resize(vulkan::kPushConstantBytes / 4);
    for (const Resource& resource : environment.resources) addResource(resource);
    barrier();
  }

  void dispatch(const driver::Dispatch& work) {
    vulkan::PipelineState& state = states_.emplace_back(common_);
    state.shaders = {{VK_SHADER_STAGE_COMPUTE_BIT, work.shader}};
    bind(recipes_.emplace_back(sharedDevice(), state), VK_PIPELINE_BIND_POINT_COMPUTE);
    vkCmdDispatch(commands_, work.workgroups[0], work.workgroups[1], work.workgroups[2]);
    finish();
  }

  driver::Picture render(const driver::RenderPass& pass) {
    sim::ImageView shape{.type = ImageDim::D2Array,
                         .width = pass.width,
                         .height = pass.height,
                         .layers = pass.views,
                         .samples = pass.samples};
    std::vector<DeviceImage> targets;
    for (const sim::TexelFormat format : pass.colorFormats) {
      shape.format = format;
      targets.push_back(makeImage(shape, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT));
      common_.colorFormats.push_back(vulkanFormatOf(format));
    }
    shape.format = {DataFormat::X32, NumberFormat::Float};
    targets.push_back(
        makeImage(shape, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT, /*isDepth=*/true));
    common_.extent = {pass.width, pass.height};
    common_.samples = static_cast<VkSampleCountFlagBits>(pass.samples);
    common_.viewMask = pass.views > 1 ? (1U << pass.views) - 1 : 0;
    for (const driver::Draw& work : pass.draws) {
      const vulkan::PipelineRecipe& recipe = recipeFor(work);
      if (&work == pass.draws.data()) beginPass(recipe.renderPass, targets);
      bind(recipe, VK_PIPELINE_BIND_POINT_GRAPHICS);
      draw(work);
    }
    vkCmdEndRenderPass(commands_);

    if (pass.samples > 1) targets.pop_back();
    std::vector<HostBuffer> copies;
    for (const DeviceImage& target : targets) copies.push_back(download(resolved(target)));
    finish();
    driver::Picture picture;
    for (const HostBuffer& copy : copies) {
      if (picture.colors.size() < pass.colorFormats.size()) {
        picture.colors.emplace_back(copy.bytes.begin(), copy.bytes.end());
      } else {
        picture.depth.resize(copy.bytes.size() / sizeof(float));
        std::memcpy(picture.depth.data(), copy.bytes.data(), copy.bytes.size());
      }
    }
    return picture;
  }

 private:
  struct Bound {
    HostBuffer buffer;
    DeviceImage image;
    VkBufferView texels{};
    VkSampler sampler{};
  };

  // Lavapipe has one type of memory, which the host sees.
  VkDeviceMemory allocate(VkDeviceSize size) {
    const VkMemoryAllocateFlagsInfo flags{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, nullptr,
                                          VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    return objects_.make(vkAllocateMemory, vkFreeMemory,
                         {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, size});
  }

  HostBuffer upload(const Bytes& bytes) {
    constexpr VkBufferUsageFlags kUpToVertices = 2 * VK_BUFFER_USAGE_VERTEX_BUFFER_BIT - 1;
    const VkBuffer buffer =
        objects_.make(vkCreateBuffer, vkDestroyBuffer,
                      {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                       .size = bytes.size(),
                       .usage = kUpToVertices | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT});
    VkMemoryRequirements needs{};
    vkGetBufferMemoryRequirements(device_, buffer, &needs);
    const VkDeviceMemory memory = allocate(needs.size);
    check(vkBindBufferMemory(device_, buffer, memory, 0));
    void* host = nullptr;
    check(vkMapMemory(device_, memory, 0, VK_WHOLE_SIZE, 0, &host));
    std::memcpy(host, bytes.data(), bytes.size());
    return {buffer, {static_cast<uint8_t*>(host), bytes.size()}};
  }

  DeviceImage makeImage(const sim::ImageView& shape, VkImageUsageFlags usage,
                        bool isDepth = false) {
    const VkFormat format = isDepth ? vulkan::kDepthFormat : vulkanFormatOf(shape.format);
    const bool is1d = shape.type == ImageDim::D1 || shape.type == ImageDim::D1Array;
    DeviceImage image{shape, isDepth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT};
    image.handle = objects_.make(
        vkCreateImage, vkDestroyImage,
        {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
         .flags = shape.type == ImageDim::Cube ? 0U + VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0U,
         .imageType = is1d                         ? VK_IMAGE_TYPE_1D
                      : shape.type == ImageDim::D3 ? VK_IMAGE_TYPE_3D
                                                   : VK_IMAGE_TYPE_2D,
         .format = format,
         .extent = {shape.width, shape.height, shape.depth},
         .mipLevels = shape.levels,
         .arrayLayers = shape.layers,
         .samples = static_cast<VkSampleCountFlagBits>(shape.samples),
         .usage = usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT});
    VkMemoryRequirements needs{};
    vkGetImageMemoryRequirements(device_, image.handle, &needs);
    check(vkBindImageMemory(device_, image.handle, allocate(needs.size), 0));
    const VkImageSubresourceRange all{image.aspect, 0, shape.levels, 0, shape.layers};
    image.view = objects_.make(vkCreateImageView, vkDestroyImageView,
                               {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                .image = image.handle,
                                .viewType = viewTypeOf(shape),
                                .format = format,
                                .subresourceRange = all});
    const VkImageMemoryBarrier toGeneral{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                         .dstAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                         .newLayout = kLayout,
                                         .image = image.handle,
                                         .subresourceRange = all};
    barrier({&toGeneral, 1});
    return image;
  }

  VkSampler makeSampler(const sim::Sampler& sampler) {
    return objects_.make(
        vkCreateSampler, vkDestroySampler,
        {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
         .magFilter = static_cast<VkFilter>(sampler.magFilter),
         .minFilter = static_cast<VkFilter>(sampler.minFilter),
         .mipmapMode =
             static_cast<VkSamplerMipmapMode>(sampler.mipFilter == sim::MipFilter::Linear),
         .addressModeU = addressModeOf(sampler.wrap[0]),
         .addressModeV = addressModeOf(sampler.wrap[1]),
         .addressModeW = addressModeOf(sampler.wrap[2]),
         .mipLodBias = sampler.lodBias,
         .compareEnable = sampler.comparison != sim::Comparison::Never,
         .compareOp = static_cast<VkCompareOp>(sampler.comparison),
         .minLod = sampler.minLod,
         .maxLod = sampler.maxLod,
         .borderColor = static_cast<VkBorderColor>(2 * static_cast<int>(sampler.border))});
  }

  void barrier(std::span<const VkImageMemoryBarrier> images = {}) {
    const VkMemoryBarrier all{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
                              VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    vkCmdPipelineBarrier(commands_, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &all, 0, nullptr, countOf(images), images.data());
  }

  void copy(const HostBuffer& buffer, const DeviceImage& image, bool toImage) {
    if (image.shape.samples > 1) return;
    VkBufferImageCopy region{};
    for (uint32_t level = 0; level < image.shape.levels; ++level) {
      const auto [width, height, depth] = image.shape.extentOf(level);
      region.imageSubresource = {image.aspect, level, 0, image.shape.layers};
      region.imageExtent = {width, height, depth};
      toImage ? vkCmdCopyBufferToImage(commands_, buffer.handle, image.handle, kLayout, 1, &region)
              : vkCmdCopyImageToBuffer(commands_, image.handle, kLayout, buffer.handle, 1, &region);
      region.bufferOffset += image.shape.bytesOf(level) * image.shape.layers;
    }
  }

  HostBuffer download(const DeviceImage& image) {
    const HostBuffer buffer = upload(Bytes(image.shape.bytes()));
    barrier();
    copy(buffer, image, /*toImage=*/false);
    return buffer;
  }

  DeviceImage resolved(const DeviceImage& image) {
    sim::ImageView shape = image.shape;
    if (std::exchange(shape.samples, 1) == 1) return image;
    const DeviceImage single = makeImage(shape, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
    const VkImageSubresourceLayers all{image.aspect, 0, 0, shape.layers};
    const VkImageResolve region{all, {}, all, {}, {shape.width, shape.height, 1}};
    vkCmdResolveImage(commands_, image.handle, kLayout, single.handle, kLayout, 1, &region);
    return single;
  }

  void addResource(const Resource& resource) {
    vulkan::Descriptors& descriptors = common_.descriptors[{resource.set, resource.binding}];
    descriptors = {static_cast<VkDescriptorType>(resource.usage), descriptors.count + 1};
    Bound& bound = bound_.emplace_back();
    if (resource.hasSampler()) bound.sampler = makeSampler(resource.sampler);
    if (!resource.bytes.empty()) bound.buffer = upload(resource.bytes);
    if (resource.hasImage()) {
      const bool isInput = resource.usage == Usage::InputAttachment;
      bound.image = makeImage(resource.view,
                              isInput ? VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT
                              : resource.usage == Usage::StorageImage ? VK_IMAGE_USAGE_STORAGE_BIT
                                                                      : VK_IMAGE_USAGE_SAMPLED_BIT,
                              resource.sampler.comparison != sim::Comparison::Never);
      copy(bound.buffer, bound.image, /*toImage=*/true);
      if (isInput) {
        common_.inputFormats.push_back(vulkanFormatOf(resource.view.format));
        inputAttachments_.push_back(bound.image.view);
      }
    }
    if (resource.usage == Usage::UniformTexels || resource.usage == Usage::StorageTexels) {
      bound.texels = objects_.make(vkCreateBufferView, vkDestroyBufferView,
                                   {.sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                                    .buffer = bound.buffer.handle,
                                    .format = vulkanFormatOf(resource.view.format),
                                    .range = VK_WHOLE_SIZE});
    }
    if (resource.addressConstant) {
      const VkBufferDeviceAddressInfo info{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr,
                                           bound.buffer.handle};
      const VkDeviceAddress address = vkGetBufferDeviceAddress(device_, &info);
      std::memcpy(&pushConstants_.at(*resource.addressConstant), &address, sizeof address);
    }
  }

  std::vector<VkDescriptorSet> makeSets(const std::vector<VkDescriptorSetLayout>& layouts) {
    std::vector<VkDescriptorPoolSize> sizes;
    for (const auto& [place, list] : common_.descriptors) sizes.push_back({list.type, list.count});
    const VkDescriptorSetAllocateInfo info{
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
        .descriptorPool = objects_.make(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                                        {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                         .maxSets = countOf(layouts),
                                         .poolSizeCount = countOf(sizes),
                                         .pPoolSizes = sizes.data()}),
        .descriptorSetCount = countOf(layouts),
        .pSetLayouts = layouts.data()};
    std::vector<VkDescriptorSet> sets(layouts.size());
    check(vkAllocateDescriptorSets(device_, &info, sets.data()));

    std::map<std::pair<uint32_t, uint32_t>, uint32_t> written;
    for (size_t i = 0; i < bound_.size(); ++i) {
      const Resource& resource = environment_.resources[i];
      const VkDescriptorImageInfo image{bound_[i].sampler, bound_[i].image.view, kLayout};
      const VkDescriptorBufferInfo buffer{bound_[i].buffer.handle, 0, VK_WHOLE_SIZE};
      const VkWriteDescriptorSet write{
          .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
          .dstSet = sets[resource.set],
          .dstBinding = resource.binding,
          .dstArrayElement = written[{resource.set, resource.binding}]++,
          .descriptorCount = 1,
          .descriptorType = static_cast<VkDescriptorType>(resource.usage),
          .pImageInfo = &image,
          .pBufferInfo = &buffer,
          .pTexelBufferView = &bound_[i].texels};
      vkUpdateDescriptorSets(device_, 1, &write, 0, nullptr);
    }
    return sets;
  }

  void bind(const vulkan::PipelineRecipe& recipe, VkPipelineBindPoint point) {
    VkPipeline pipeline{};
    check(recipe.compile(0, pipeline));
    objects_.adopt(vkDestroyPipeline, pipeline);
    vkCmdBindPipeline(commands_, point, pipeline);
    const std::vector<VkDescriptorSet> sets = makeSets(recipe.setLayouts);
    vkCmdBindDescriptorSets(commands_, point, recipe.layout, 0, countOf(sets), sets.data(), 0,
                            nullptr);
    vkCmdPushConstants(commands_, recipe.layout, VK_SHADER_STAGE_ALL, 0, vulkan::kPushConstantBytes,
                       pushConstants_.data());
  }

  const vulkan::PipelineRecipe& recipeFor(const driver::Draw& work) {
    vulkan::PipelineState& state = states_.emplace_back(common_);
    state.shaders = {{VK_SHADER_STAGE_VERTEX_BIT, work.vertexShader},
                     {VK_SHADER_STAGE_FRAGMENT_BIT, work.fragmentShader}};
    for (const driver::VertexBuffer& buffer : work.vertexBuffers) {
      state.vertexBuffers.push_back({countOf(state.vertexBuffers), buffer.stride});
    }
    for (const VertexAttribute& attribute : work.attributes) {
      state.attributes.push_back({attribute.location, attribute.buffer,
                                  static_cast<VkFormat>(attribute.format), attribute.offset});
      if (attribute.isPerInstance) {
        state.vertexBuffers.at(attribute.buffer).inputRate = VK_VERTEX_INPUT_RATE_INSTANCE;
      }
    }
    return recipes_.emplace_back(sharedDevice(), state);
  }

  // Depth is the last of the targets.
  void beginPass(VkRenderPass pass, const std::vector<DeviceImage>& targets) {
    std::vector<VkImageView> views;
    std::vector<VkClearAttachment> clears;
    for (const DeviceImage& target : targets) {
      clears.push_back({target.aspect, countOf(views)});
      views.push_back(target.view);
    }
    clears.back().clearValue.depthStencil.depth = 1;
    views.insert(views.end() - 1, inputAttachments_.begin(), inputAttachments_.end());
    const VkRenderPassBeginInfo begin{
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
        .renderPass = pass,
        .framebuffer = objects_.make(vkCreateFramebuffer, vkDestroyFramebuffer,
                                     {.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                      .renderPass = pass,
                                      .attachmentCount = countOf(views),
                                      .pAttachments = views.data(),
                                      .width = common_.extent.width,
                                      .height = common_.extent.height,
                                      .layers = 1}),
        .renderArea = {.extent = common_.extent}};
    vkCmdBeginRenderPass(commands_, &begin, VK_SUBPASS_CONTENTS_INLINE);
    const VkClearRect all{begin.renderArea, 0, 1};
    vkCmdClearAttachments(commands_, countOf(clears), clears.data(), 1, &all);
  }

  void draw(const driver::Draw& work) {
    const VkDeviceSize offset = 0;
    for (uint32_t i = 0; i < work.vertexBuffers.size(); ++i) {
      const VkBuffer buffer = upload(work.vertexBuffers[i].bytes).handle;
      vkCmdBindVertexBuffers(commands_, i, 1, &buffer, &offset);
    }
    vkCmdBindIndexBuffer(commands_, upload(driver::bytesOf(work.indices)).handle, 0,
                         VK_INDEX_TYPE_UINT32);
    vkCmdDrawIndexed(commands_, countOf(work.indices), work.instances, 0,
                     static_cast<int32_t>(work.baseVertex), work.baseInstance);
  }

  // Runs the commands, and brings back the resources.
  void finish() {
    barrier();
    for (const Bound& bound : bound_) {
      if (bound.image.handle != VK_NULL_HANDLE) copy(bound.buffer, bound.image, /*toImage=*/false);
    }
    barrier();
    check(vkEndCommandBuffer(commands_));
    const VkSubmitInfo submit{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                              .commandBufferCount = 1,
                              .pCommandBuffers = &commands_};
    check(vkQueueSubmit(sharedDevice().queue, 1, &submit, VK_NULL_HANDLE));
    check(vkQueueWaitIdle(sharedDevice().queue));
    for (size_t i = 0; i < bound_.size(); ++i) {
      std::ranges::copy(bound_[i].buffer.bytes, environment_.resources[i].bytes.begin());
    }
  }

  driver::Environment& environment_;
  driver::Words pushConstants_ = environment_.pushConstants;
  vulkan::PipelineState common_;
  std::list<vulkan::PipelineState> states_;
  std::list<vulkan::PipelineRecipe> recipes_;
  vulkan::Objects objects_{sharedDevice()};
  VkDevice device_ = objects_.device;
  VkCommandBuffer commands_{};
  std::vector<Bound> bound_;  // for each resource
  std::vector<VkImageView> inputAttachments_;
};

}  // namespace

void dispatch(const driver::Dispatch& work, driver::Environment& environment) {
  Job(environment).dispatch(work);
}

driver::Picture render(const driver::RenderPass& pass, driver::Environment& environment) {
  return Job(environment).render(pass);
}

}  // namespace gcnc::test::lavapipe
