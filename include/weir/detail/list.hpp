#pragma once

namespace weir::detail {

template <class T, class Tag>
class list;

/// A base class that lets an object stand in one `list` with the same tag, at no allocation.
template <class Tag>
class link {
 public:
  link() noexcept = default;
  link(const link&) = delete;
  link& operator=(const link&) = delete;
  ~link() = default;

 private:
  template <class, class>
  friend class list;

  link* previous_ = nullptr;
  link* next_ = nullptr;
};

/// A circular intrusive list. It owns nothing.
template <class T, class Tag = T>
class list {
  using node = link<Tag>;

 public:
  list() noexcept { head_.previous_ = head_.next_ = &head_; }

  [[nodiscard]] bool empty() const noexcept { return head_.next_ == &head_; }

  // These give null past either end.
  [[nodiscard]] T* front() const noexcept { return element(head_.next_); }
  [[nodiscard]] T* back() const noexcept { return element(head_.previous_); }
  [[nodiscard]] T* next(const node& current) const noexcept { return element(current.next_); }
  [[nodiscard]] T* previous(const node& current) const noexcept { return element(current.previous_); }

  void push_back(node& added) noexcept { insert_before(head_, added); }
  void push_front(node& added) noexcept { insert_before(*head_.next_, added); }

  T* pop_front() noexcept {
    T* first = front();
    if (first != nullptr) remove(*first);
    return first;
  }

  /// Moves all of `other` to the back of this list.
  void splice(list& other) noexcept {
    if (other.empty()) return;
    join(*head_.previous_, *other.head_.next_);
    join(*other.head_.previous_, head_);
    join(other.head_, other.head_);
  }

  [[nodiscard]] static bool is_linked(const node& candidate) noexcept { return candidate.next_ != nullptr; }

  static void remove(node& removed) noexcept {
    join(*removed.previous_, *removed.next_);
    removed.next_ = nullptr;
  }

  static void replace(node& removed, node& added) noexcept {
    join(*removed.previous_, added);
    join(added, *removed.next_);
    removed.next_ = nullptr;
  }

 private:
  static void join(node& left, node& right) noexcept {
    left.next_ = &right;
    right.previous_ = &left;
  }

  static void insert_before(node& place, node& added) noexcept {
    join(*place.previous_, added);
    join(added, place);
  }

  T* element(node* at) const noexcept { return at == &head_ ? nullptr : static_cast<T*>(at); }

  node head_;
};

}  // namespace weir::detail
