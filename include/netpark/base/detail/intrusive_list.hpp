#pragma once

#include <utility>

namespace netpark::detail {

/// The base of whatever goes in a `List<T>`. A copy is in no list.
template <class T>
class ListNode {
 public:
  ListNode() = default;
  ListNode(const ListNode& /*other*/) noexcept {}
  ListNode& operator=(const ListNode&) = delete;

  [[nodiscard]] bool is_linked() const noexcept { return next_ != nullptr; }

 private:
  template <class>
  friend class List;

  ListNode* next_ = nullptr;
  ListNode* previous_ = nullptr;
};

/// A circular doubly linked list, one pointer in size. It owns nothing and allocates nothing.
template <class T>
class List {
 public:
  List() = default;
  List(List&& other) noexcept : head_(std::exchange(other.head_, nullptr)) {}
  List& operator=(List&&) = delete;

  [[nodiscard]] bool empty() const noexcept { return head_ == nullptr; }
  [[nodiscard]] T* front() const noexcept { return static_cast<T*>(head_); }
  [[nodiscard]] T* back() const noexcept {
    return head_ == nullptr ? nullptr : static_cast<T*>(head_->previous_);
  }

  /// The item that follows `item`, or null at the end.
  [[nodiscard]] T* after(const T& item) const noexcept {
    Node* next = static_cast<const Node&>(item).next_;
    return next == head_ ? nullptr : static_cast<T*>(next);
  }

  void push_back(T& item) noexcept {
    Node& node = item;
    if (head_ == nullptr) {
      head_ = node.next_ = node.previous_ = &node;
      return;
    }
    Node* last = head_->previous_;
    node.next_ = head_;
    node.previous_ = last;
    last->next_ = head_->previous_ = &node;
  }

  void push_front(T& item) noexcept {
    push_back(item);
    head_ = &item;
  }

  void remove(T& item) noexcept {
    Node& node = item;
    Node* next = std::exchange(node.next_, nullptr);
    if (next == &node) {
      head_ = nullptr;
      return;
    }
    next->previous_ = node.previous_;
    node.previous_->next_ = next;
    if (head_ == &node) head_ = next;
  }

  T* pop_front() noexcept {
    T* item = front();
    if (item != nullptr) remove(*item);
    return item;
  }

 private:
  using Node = ListNode<T>;

  Node* head_ = nullptr;
};

/// A first-in, first-out queue linked through `T::next_in_queue`.
template <class T>
class Queue {
 public:
  Queue() = default;
  Queue(Queue&& other) noexcept : head_(std::exchange(other.head_, nullptr)), tail_(other.tail_) {}
  Queue& operator=(Queue&&) = delete;

  [[nodiscard]] bool empty() const noexcept { return head_ == nullptr; }
  [[nodiscard]] T* front() const noexcept { return head_; }
  [[nodiscard]] T* back() const noexcept { return empty() ? nullptr : tail_; }

  void push_back(T& item) noexcept {
    item.next_in_queue = nullptr;
    (head_ == nullptr ? head_ : tail_->next_in_queue) = &item;
    tail_ = &item;
  }

  void append(Queue&& other) noexcept {
    if (other.empty()) return;
    (head_ == nullptr ? head_ : tail_->next_in_queue) = std::exchange(other.head_, nullptr);
    tail_ = other.tail_;
  }

  T* pop_front() noexcept {
    T* item = head_;
    if (item != nullptr) head_ = item->next_in_queue;
    return item;
  }

 private:
  T* head_ = nullptr;
  T* tail_ = nullptr;  // Meaningless while the queue is empty.
};

}  // namespace netpark::detail
