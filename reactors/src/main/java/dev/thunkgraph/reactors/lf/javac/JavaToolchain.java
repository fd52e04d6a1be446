package dev.thunkgraph.reactors.lf.javac;

import dev.thunkgraph.graph.Content;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.reactors.lf.syntax.JavaText;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Compiles the generated classes of one program through {@link JavacJobs}, and collects the class
 * files that go into its object.
 */
public final class JavaToolchain {
  public final Content content;

  private final JavacJobs compiler;
  private final Tree classPath;
  private final Map<String, JavaScope.Preamble> preambles = new LinkedHashMap<>();
  private final Map<GeneratedClass, Tree> compiled = new LinkedHashMap<>();
  private final Map<String, byte[]> imported = new HashMap<>();

  public JavaToolchain(JavacJobs compiler, Content content, Tree classPath) {
    this.compiler = compiler;
    this.content = content;
    this.classPath = classPath;
  }

  public Collection<JavaScope.Preamble> preambles() {
    return preambles.values();
  }

  /**
   * A class sees only the preambles that it names, so that an edit of another does not recompile
   * it.
   */
  private Javac.Job jobOf(GeneratedClass unit) {
    Set<Tree> needs = new LinkedHashSet<>();
    for (String word : JavaText.words(unit.source)) {
      JavaScope.Preamble named = word.equals(unit.name) ? null : preambles.get(word);
      needs.addAll(named == null ? List.of() : named.classes());
    }
    return new Javac.Job(unit.name, unit.source, List.copyOf(needs), classPath);
  }

  public JavaScope.Preamble compilePreamble(GeneratedClass unit, boolean isInReactor) {
    Javac.Job job = jobOf(unit);
    PreambleCompiler.Result result = compiler.preamble(job, isInReactor);
    new CompileErrors().add(unit, result.problems(), "").check();
    keep(unit, result.classes());
    List<Tree> classes = Stream.concat(Stream.of(result.classes()), job.needs().stream()).toList();
    return preambles.computeIfAbsent(
        unit.name, name -> new JavaScope.Preamble(name, result.members(), classes));
  }

  public List<List<JavaType>> resolve(List<GeneratedClass> units) {
    List<TypeResolver.Result> results = compiler.types(units.stream().map(this::jobOf).toList());
    CompileErrors problems = new CompileErrors();
    for (int i = 0; i < units.size(); i++) {
      problems.add(units.get(i), results.get(i).problems(), "");
    }
    problems.check();
    return results.stream().map(TypeResolver.Result::types).toList();
  }

  /** Compiles classes in parallel, and returns the results by class name. */
  public Map<String, BodyCompiler.Result> compile(List<GeneratedClass> units) {
    Map<String, Javac.Job> jobs = new LinkedHashMap<>();
    units.forEach(it -> jobs.computeIfAbsent(it.name, name -> jobOf(it)));
    Iterator<BodyCompiler.Result> results = compiler.bodies(List.copyOf(jobs.values())).iterator();
    Map<String, BodyCompiler.Result> byName = new HashMap<>();
    jobs.keySet().forEach(name -> byName.put(name, results.next()));
    return byName;
  }

  /** Adds the class files of a generated class to the program. */
  public void keep(GeneratedClass unit, Tree classes) {
    compiled.put(unit, classes);
  }

  /** Makes the classes of an object a part of the program. */
  public void keep(Map<String, byte[]> classes, List<JavaScope.Preamble> itsPreambles) {
    imported.putAll(classes);
    itsPreambles.forEach(preamble -> preambles.putIfAbsent(preamble.name(), preamble));
  }

  /**
   * All class files, by their names in their package. Their line numbers are rewritten to those of
   * the {@code .lf} files.
   */
  public Map<String, byte[]> link() {
    Map<String, byte[]> classes = new HashMap<>(imported);
    compiled.forEach(
        (unit, tree) -> {
          int[] lines = unit.lines();
          String file = unit.origin.file().substring(unit.origin.file().lastIndexOf('/') + 1);
          content
              .files(tree)
              .forEach(
                  (name, bytes) -> {
                    if (!AccessorClass.isAccessorName(name)) {
                      classes.put(name, relocate(content.read(bytes), file, lines));
                    } else if (!classes.containsKey(name)) {
                      classes.put(name, relocate(content.read(bytes), null, new int[0]));
                    }
                  });
        });
    return classes;
  }

  private static byte[] relocate(byte[] classFile, @Nullable String file, int[] lines) {
    ClassWriter writer = new ClassWriter(0);
    ClassVisitor relocation =
        new ClassVisitor(Opcodes.ASM9, writer) {
          @Override
          public void visitSource(String source, String debug) {
            super.visitSource(file, null);
          }

          @Override
          public MethodVisitor visitMethod(
              int access, String name, String descriptor, String signature, String[] exceptions) {
            return new MethodVisitor(
                api, super.visitMethod(access, name, descriptor, signature, exceptions)) {
              @Override
              public void visitLineNumber(int line, Label start) {
                if (line < lines.length && lines[line] > 0 && lines[line] <= Character.MAX_VALUE) {
                  super.visitLineNumber(lines[line], start);
                }
              }
            };
          }
        };
    new ClassReader(classFile).accept(relocation, 0);
    return writer.toByteArray();
  }
}
