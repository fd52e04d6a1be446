// Runs the shapes of Shape.java on Taskflow, on two threads.
// Prints "NAME WHOLE RUN ROOT" for each round, the first two of which warm up.
// WHOLE is the nanoseconds with the graph's construction, and RUN those without.
#include <chrono>
#include <cstdio>
#include <taskflow/taskflow.hpp>
#include <vector>

constexpr int NONE = -1, SIDE = 1000, LEAVES = 1 << 20;

template <typename First, typename Second>
void run(const char *name, int size, First first, Second second) {
  tf::Executor executor(2);
  for (int round = 0; round < 7; round++) {
    auto start = std::chrono::steady_clock::now();
    std::vector<unsigned long> values(size);
    std::vector<tf::Task> tasks(size);
    tf::Taskflow flow;
    for (int node = 0; node < size; node++) {
      int a = first(node), b = second(node);
      tasks[node] = flow.emplace([sums = values.data(), node, first, second] {
        int a = first(node), b = second(node);
        sums[node] = node + (a == NONE ? 0 : sums[a]) + (b == NONE ? 0 : sums[b]);
      });
      if (a != NONE) tasks[a].precede(tasks[node]);
      if (b != NONE) tasks[b].precede(tasks[node]);
    }
    auto built = std::chrono::steady_clock::now();
    executor.run(flow).wait();
    auto end = std::chrono::steady_clock::now();
    std::chrono::nanoseconds whole = end - start, alone = end - built;
    std::printf("%s %ld %ld %ld\n", name, whole.count(), alone.count(),
                static_cast<long>(values.back()));
  }
}

int main() {
  run("CHAIN", 1000000, [](int n) { return n - 1; }, [](int) { return NONE; });
  run("WAVEFRONT", SIDE * SIDE,
      [](int n) { return n % SIDE > 0 ? n - 1 : n >= SIDE ? n - SIDE : NONE; },
      [](int n) { return n % SIDE > 0 && n >= SIDE ? n - SIDE : NONE; });
  run("TREE", 2 * LEAVES - 1, [](int n) { return n < LEAVES ? NONE : 2 * (n - LEAVES); },
      [](int n) { return n < LEAVES ? NONE : 2 * (n - LEAVES) + 1; });
}
