package dev.thunkgraph.ir.text;

import dev.thunkgraph.ir.text.Entity.Form;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a module tells of how it was compiled.
 *
 * @param clangVersion the major version of the clang that says it wrote the module, or 0
 * @param target its triple, or empty
 * @param summarised whether it has an LTO summary, which a compiler adds after its own passes
 * @param unoptimisable whether most of its functions are {@code optnone}, as at {@code -O0}
 * @param instrumented whether it asks for a sanitizer's checks, or for counters of coverage
 * @param wholeProgram whether it asks for full LTO, or for checks on the program's class hierarchy
 */
public record ModuleOrigin(
    int clangVersion,
    String target,
    boolean summarised,
    boolean unoptimisable,
    boolean instrumented,
    boolean wholeProgram) {
  private static final Pattern CLANG =
      Pattern.compile("!\\{!\"[\\w ]{0,40}clang version (\\d{1,3})");
  private static final Pattern TARGET = Pattern.compile("target triple = \"([\\w.-]+)\"");
  private static final Pattern SANITIZER =
      Pattern.compile(
          "sanitize_((hw)?address|memory|thread|type|realtime|numerical_stability)|optforfuzzing");
  private static final Pattern COUNTERS =
      Pattern.compile("\\n(!llvm\\.gcov =|declare void @llvm\\.instrprof\\.)");
  private static final Pattern OPTNONE = Pattern.compile("optnone");
  private static final Pattern WHOLE_PROGRAM =
      Pattern.compile("!\"ThinLTO\", i32 0|llvm\\.(public\\.)?type\\.(test|checked)");

  public static ModuleOrigin of(ModuleText module) {
    String skeleton = module.skeletonText();
    Matcher version = CLANG.matcher(skeleton);
    Matcher target = TARGET.matcher(skeleton);
    return new ModuleOrigin(
        version.find() ? Integer.parseInt(version.group(1)) : 0,
        target.find() ? target.group(1) : "",
        module.entities().stream().anyMatch(entity -> entity.form() == Form.SUMMARY),
        skeleton.contains("optnone") && isMostlyOptnone(module),
        COUNTERS.matcher(skeleton).find() || !groupsWith(SANITIZER, module).isEmpty(),
        WHOLE_PROGRAM.matcher(skeleton).find());
  }

  private static Set<Integer> groupsWith(Pattern attribute, ModuleText module) {
    Set<Integer> groups = new HashSet<>();
    for (Entity entity : module.entities()) {
      if (entity.form() == Form.ATTRIBUTES
          && module.skeletonLexer(entity).rest().stream()
              .anyMatch(word -> attribute.matcher(word.text()).matches())) {
        groups.add(entity.name());
      }
    }
    return groups;
  }

  private static boolean isMostlyOptnone(ModuleText module) {
    Set<Integer> groups = groupsWith(OPTNONE, module);
    int lead = 0;
    for (Entity entity : module.entities()) {
      if (entity.form() == Form.DEFINITION) {
        boolean optnone =
            module.header(entity).attributes().stream()
                .anyMatch(
                    token ->
                        token.kind() == TokenKind.ATTRIBUTES
                            && groups.contains(entity.holes()[token.name()]));
        lead += optnone ? 1 : -1;
      }
    }
    return lead > 0;
  }
}
