package dev.thunkgraph.ir;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * A random program of three modules, whose functions have few bodies and every linkage. It prints
 * what they return, and which of the addresses that matter are equal.
 */
@SuppressWarnings("OrphanedFormatString") // LLVM's names start with a percent sign.
final class LinkedPrograms {
  static final String MAIN =
      """
      #include <stdio.h>
      static int (*met[9999])(int), count;
      void value(int n) { printf("%d ", n); }
      void call(int (*f)(int)) { value(f(5)); }
      void address(int (*f)(int)) { int i = 0; met[count++] = f; while (met[i] != f) i++; value(i); call(f); }
      void run0(void), run1(void), run2(void);
      int main() { run0(); run1(); run2(); }
      """;

  private static final int MODULES = 3;
  private static final List<String> LINKAGES =
      List.of(
          "", "hidden", "internal", "private", "weak", "weak_odr", "linkonce_odr", "linkonce_odr");

  /** It multiplies its argument, and passes that to {@code callee} unless this is -1. */
  private record Function(String linkage, String address, int factor, int callee, int home) {
    boolean isLocal() {
      return linkage.equals("internal") || linkage.equals("private");
    }
  }

  private final Random random;
  private final List<Function> functions = new ArrayList<>();
  private final Set<Integer> present = new HashSet<>();
  private StringBuilder text = new StringBuilder();

  private LinkedPrograms(Random random) {
    this.random = random;
  }

  static String[] modules(Random random, int size) {
    LinkedPrograms program = new LinkedPrograms(random);
    for (int i = 0; i < size; i++) {
      program.addFunction();
    }
    return IntStream.range(0, MODULES).mapToObj(program::module).toArray(String[]::new);
  }

  private void addFunction() {
    String linkage = LINKAGES.get(random.nextInt(LINKAGES.size()));
    int callee = random.nextInt(functions.size() + 3) - 3;
    // All copies of an inline function must mean the same.
    boolean calls = callee >= 0 && !(linkage.endsWith("odr") && functions.get(callee).isLocal());
    functions.add(
        new Function(
            linkage,
            List.of("", "", "unnamed_addr", "local_unnamed_addr").get(random.nextInt(4)),
            2 + random.nextInt(2),
            calls ? callee : -1,
            random.nextInt(MODULES)));
  }

  private String module(int module) {
    present.clear();
    text = new StringBuilder("declare void @value(i32)\ndeclare void @call(ptr)\n");
    text.append("declare void @address(ptr)\n");
    StringBuilder run = new StringBuilder("define void @run" + module + "() {\n");
    for (int f = 0; f < functions.size(); f++) {
      int use = random.nextInt(8);
      if (use < 3 || functions.get(f).home == module) {
        mention(f, module);
      }
      if (use < 2) {
        run.append(
            "  %%r%d = call i32 @f%<d(i32 1)\n  call void @value(i32 %%r%<d)\n".formatted(f));
      } else if (use == 2) {
        String user = functions.get(f).address.isEmpty() ? "address" : "call";
        run.append("  call void @%s(ptr @f%d)\n".formatted(user, f));
      }
    }
    return text + "" + run + "  ret void\n}\n";
  }

  private void mention(int f, int module) {
    if (!present.add(f)) {
      return;
    }
    Function function = functions.get(f);
    String linkage = function.linkage;
    if (function.home != module && !function.isLocal() && !linkage.equals("linkonce_odr")) {
      boolean inlinable = function.callee < 0 || !functions.get(function.callee).isLocal();
      if (random.nextBoolean() || !inlinable) {
        text.append("declare i32 @f%d(i32)\n".formatted(f));
        return;
      }
      linkage = linkage.startsWith("weak") ? linkage : "available_externally";
    }
    define(f, linkage, module);
  }

  private void define(int f, String linkage, int module) {
    Function function = functions.get(f);
    boolean varies = function.isLocal() || linkage.equals("weak");
    boolean inComdat = linkage.endsWith("odr") && f % 4 != 0;
    if (function.callee >= 0) {
      mention(function.callee, module);
    }
    text.append(inComdat ? "$f%d = comdat any\n".formatted(f) : "");
    text.append(
        "define %s i32 @f%d(i32 %%x) %s %s {\n  %%y = mul i32 %%x, %d\n"
            .formatted(
                linkage,
                f,
                function.address,
                inComdat ? "comdat" : "",
                varies ? 2 + random.nextInt(2) : function.factor));
    text.append(
        function.callee < 0
            ? "  ret i32 %y\n}\n"
            : "  %%z = call i32 @f%d(i32 %%y)\n  ret i32 %%z\n}\n".formatted(function.callee));
    if (!linkage.equals("available_externally") && !inComdat && random.nextInt(10) == 0) {
      text.append("@a%d.%d = alias i32 (i32), ptr @f%1$d\n".formatted(f, module));
    }
  }
}
