// Chooses a Vulkan device. Here and in the rest of this program, a failure is
// an exception whose text is for the user.

#pragma once

#include <functional>
#include <string>
#include <vector>
#include <vulkan/vulkan.h>

namespace matlens::vulkan {

void check(VkResult Result, const char *Call);

/// Destroys Vulkan objects in the reverse order of their creation.
class Cleanup {
public:
  Cleanup() = default;
  Cleanup(const Cleanup &) = delete;
  ~Cleanup() {
    for (; !Steps.empty(); Steps.pop_back())
      Steps.back()();
  }

  void add(std::function<void()> Step) { Steps.push_back(std::move(Step)); }

private:
  std::vector<std::function<void()>> Steps;
};

/// Calls one of Vulkan's functions that first count and then fill a list.
template <typename T> std::vector<T> listOf(auto Enumerate, T Blank = {}) {
  uint32_t Count = 0;
  Enumerate(&Count, static_cast<T *>(nullptr));
  std::vector<T> Items(Count, Blank);
  Enumerate(&Count, Items.data());
  Items.resize(Count);
  return Items;
}

/// The best device with cooperative matrices: a GPU before a CPU.
class Gpu {
public:
  Gpu();

  /// Lines of `name TEXT`, `subgroup-size N` and `shape TYPE M N K`.
  std::string describe() const;

  VkPhysicalDevice Device = VK_NULL_HANDLE;
  std::string Name;
  std::vector<VkCooperativeMatrixPropertiesKHR> Shapes;

private:
  Cleanup Owned;
};

} // namespace matlens::vulkan
