#pragma once

#include <mutex>
#include <vector>

namespace netpark::detail {

/// The process's one `T`. It is never destroyed, since threads may still use it during exit.
template <class T>
T& immortal() {
  static T* const instance = new T;
  return *instance;
}

/// Lends out objects that are reused and never freed, so that a stale pointer to one stays valid.
template <class T>
class Recycler {
 public:
  T& borrow() {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) {
      idle_.reserve(++created_);  // So that `give_back` cannot fail.
      return *new T;
    }
    T* object = idle_.back();
    idle_.pop_back();
    return *object;
  }

  void give_back(T& object) noexcept {
    const std::scoped_lock lock(mutex_);
    idle_.push_back(&object);
  }

 private:
  std::mutex mutex_;
  std::vector<T*> idle_;
  std::size_t created_ = 0;
};

}  // namespace netpark::detail
