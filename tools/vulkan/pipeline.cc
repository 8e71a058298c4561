#include "gcnc/tools/vulkan/pipeline.h"

#include <cstddef>

namespace gcnc::vulkan {

PipelineRecipe::PipelineRecipe(const Device& device, const PipelineState& state)
    : state_(state), objects_(device) {
  for (const Specialization& constant : state.specializations) {
    const size_t offset = constants_.size() * sizeof constant + offsetof(Specialization, bits);
    constants_.push_back({constant.id, static_cast<uint32_t>(offset), sizeof(uint32_t)});
  }
  specialization_ = {countOf(constants_), constants_.data(),
                     constants_.size() * sizeof(Specialization), state.specializations.data()};
  for (const ShaderStage& shader : state.shaders) {
    stages_.push_back(
        {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
         .stage = shader.stage,
         .module = objects_.make(vkCreateShaderModule, vkDestroyShaderModule,
                                 {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                  .codeSize = 4 * shader.words.size(),
                                  .pCode = shader.words.data()}),
         .pName = shader.entryPoint.c_str(),
         .pSpecializationInfo = &specialization_});
  }
  makeLayout();
  if (stages_.at(0).stage != VK_SHADER_STAGE_COMPUTE_BIT) makeRenderPass();
}

void PipelineRecipe::makeLayout() {
  VkShaderStageFlags users = 0;
  for (const ShaderStage& shader : state_.shaders) users |= shader.stage;
  std::vector<std::vector<VkDescriptorSetLayoutBinding>> sets;
  for (const auto& [place, descriptors] : state_.descriptors) {
    const bool isInput = descriptors.type == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT;
    sets.resize(place.first + 1);
    sets.back().push_back({place.second, descriptors.type, descriptors.count,
                           isInput ? users & VK_SHADER_STAGE_FRAGMENT_BIT : users});
  }
  for (const std::vector<VkDescriptorSetLayoutBinding>& set : sets) {
    setLayouts.push_back(
        objects_.make(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                      {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                       .bindingCount = countOf(set),
                       .pBindings = set.data()}));
  }
  const VkPushConstantRange constants{VK_SHADER_STAGE_ALL, 0, state_.pushConstantBytes};
  layout = objects_.make(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                         {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                          .setLayoutCount = countOf(setLayouts),
                          .pSetLayouts = setLayouts.data(),
                          .pushConstantRangeCount = constants.size != 0 ? 1U : 0U,
                          .pPushConstantRanges = &constants});
}

void PipelineRecipe::makeRenderPass() {
  std::vector<VkAttachmentDescription> attachments;
  const auto attach = [&](const std::vector<VkFormat>& formats) {
    std::vector<VkAttachmentReference> references;
    for (VkFormat format : formats) {
      const bool isGap = format == VK_FORMAT_UNDEFINED;
      references.push_back(
          {isGap ? VK_ATTACHMENT_UNUSED : countOf(attachments), VK_IMAGE_LAYOUT_GENERAL});
      if (isGap) continue;
      attachments.push_back({.format = format,
                             .samples = state_.samples,
                             .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
                             .finalLayout = VK_IMAGE_LAYOUT_GENERAL});
    }
    return references;
  };
  const std::vector<VkAttachmentReference> colors = attach(state_.colorFormats);
  const std::vector<VkAttachmentReference> inputs = attach(state_.inputFormats);
  const std::vector<VkAttachmentReference> depth = attach({kDepthFormat});
  const VkSubpassDescription subpass{.inputAttachmentCount = countOf(inputs),
                                     .pInputAttachments = inputs.data(),
                                     .colorAttachmentCount = countOf(colors),
                                     .pColorAttachments = colors.data(),
                                     .pDepthStencilAttachment = depth.data()};
  const VkRenderPassMultiviewCreateInfo views{
      .sType = VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO,
      .subpassCount = 1,
      .pViewMasks = &state_.viewMask};
  renderPass = objects_.make(vkCreateRenderPass, vkDestroyRenderPass,
                             {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                              .pNext = state_.viewMask != 0 ? &views : nullptr,
                              .attachmentCount = countOf(attachments),
                              .pAttachments = attachments.data(),
                              .subpassCount = 1,
                              .pSubpasses = &subpass});
  blends_.assign(colors.size(), {.blendEnable = state_.blendsTwoSources ? VK_TRUE : VK_FALSE,
                                 .srcColorBlendFactor = VK_BLEND_FACTOR_SRC1_COLOR,
                                 .colorWriteMask = 0xf});
}

VkResult PipelineRecipe::compile(VkPipelineCreateFlags flags, VkPipeline& pipeline) const {
  if (renderPass == VK_NULL_HANDLE) {
    const VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                           .flags = flags,
                                           .stage = stages_[0],
                                           .layout = layout};
    return vkCreateComputePipelines(objects_.device, {}, 1, &info, nullptr, &pipeline);
  }
  const VkPipelineVertexInputStateCreateInfo vertices{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
      .vertexBindingDescriptionCount = countOf(state_.vertexBuffers),
      .pVertexBindingDescriptions = state_.vertexBuffers.data(),
      .vertexAttributeDescriptionCount = countOf(state_.attributes),
      .pVertexAttributeDescriptions = state_.attributes.data()};
  const VkPipelineInputAssemblyStateCreateInfo assembly{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
  const VkViewport viewport{.width = static_cast<float>(state_.extent.width),
                            .height = static_cast<float>(state_.extent.height),
                            .maxDepth = 1};
  const VkRect2D scissor{.extent = state_.extent};
  const VkPipelineViewportStateCreateInfo view{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
      .viewportCount = 1,
      .pViewports = &viewport,
      .scissorCount = 1,
      .pScissors = &scissor};
  const VkPipelineRasterizationStateCreateInfo raster{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
  const VkPipelineMultisampleStateCreateInfo samples{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
      .rasterizationSamples = state_.samples};
  const VkPipelineDepthStencilStateCreateInfo depth{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
      .depthTestEnable = VK_TRUE,
      .depthWriteEnable = VK_TRUE,
      .depthCompareOp = VK_COMPARE_OP_LESS};
  const VkPipelineColorBlendStateCreateInfo blend{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
      .attachmentCount = countOf(blends_),
      .pAttachments = blends_.data()};
  const VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                          .flags = flags,
                                          .stageCount = countOf(stages_),
                                          .pStages = stages_.data(),
                                          .pVertexInputState = &vertices,
                                          .pInputAssemblyState = &assembly,
                                          .pViewportState = &view,
                                          .pRasterizationState = &raster,
                                          .pMultisampleState = &samples,
                                          .pDepthStencilState = &depth,
                                          .pColorBlendState = &blend,
                                          .layout = layout,
                                          .renderPass = renderPass};
  return vkCreateGraphicsPipelines(objects_.device, {}, 1, &info, nullptr, &pipeline);
}

}  // namespace gcnc::vulkan
