package dev.thunkgraph.reactors.lf.resolve;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.reactors.lf.javac.GeneratedClass;
import dev.thunkgraph.reactors.lf.javac.JavaScope;
import dev.thunkgraph.reactors.lf.javac.JavaSourceBuilder;
import dev.thunkgraph.reactors.lf.javac.JavaToolchain;
import dev.thunkgraph.reactors.lf.javac.JavaType;
import dev.thunkgraph.reactors.lf.javac.TypeResolver;
import dev.thunkgraph.reactors.lf.object.ObjectFile;
import dev.thunkgraph.reactors.lf.syntax.JavaText;
import dev.thunkgraph.reactors.lf.syntax.LfLimits;
import dev.thunkgraph.reactors.lf.syntax.SourcePosition;
import dev.thunkgraph.reactors.lf.syntax.SourceText;
import dev.thunkgraph.reactors.lf.syntax.Syntax;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Loads a {@code .lf} file and its imports as modules: compiles their preambles, and resolves
 * imports, base classes and Java types.
 */
public final class ModuleLoader {
  /**
   * What a file offers to those that import it.
   *
   * @param classes all that it declares, except its main reactor
   */
  public record Module(Map<String, ClassTemplate> classes, List<JavaScope.Preamble> preambles) {}

  private static final JavaScope NOTHING = new JavaScope(List.of(), List.of(), List.of());

  private final Map<String, SourceFile> sources;
  private final Function<String, Syntax.File> parser;
  private final JavaToolchain toolchain;
  private final Map<String, Module> modules = new HashMap<>();
  private final List<String> importing = new ArrayList<>();
  private final List<ClassDefinition> definitions = new ArrayList<>();
  private final SpecialisationCounter counter = new SpecialisationCounter();

  public ModuleLoader(
      Map<String, SourceFile> sources,
      Function<String, Syntax.File> parser,
      JavaToolchain toolchain) {
    this.sources = sources;
    this.parser = parser;
    this.toolchain = toolchain;
  }

  /** Loads a file with all that it imports. */
  public Module load(String root) {
    Module module = module(root, SourcePosition.startOf(root));
    resolveTypes();
    return module;
  }

  /** The classes that one file defines, its main reactor included. */
  public List<ClassDefinition> definitionsOf(String file) {
    return definitions.stream().filter(it -> it.syntax.name().place().file().equals(file)).toList();
  }

  private Module module(String file, SourcePosition importedAt) {
    Module known = modules.get(file);
    if (known != null) {
      return known;
    }
    if (importing.contains(file)) {
      List<String> ring = importing.subList(importing.indexOf(file), importing.size());
      throw importedAt.error(
          "the imports form a cycle: " + String.join(" -> ", ring) + " -> " + file);
    }
    if (importing.size() > LfLimits.NESTING) {
      throw importedAt.error("imports may nest only " + LfLimits.NESTING + " deep");
    }
    importing.add(file);
    SourceFile source = requireNonNull(sources.get(file));
    Module module =
        ObjectFile.isNamed(file)
            ? ImportedObject.read(file, source.blob(), importedAt, toolchain)
            : new Declarations(file, source).module();
    importing.remove(importing.size() - 1);
    modules.put(file, module);
    return module;
  }

  /** The classes of one source file. */
  private final class Declarations {
    private final Map<String, ClassTemplate> visible = new HashMap<>();
    private final Map<String, Syntax.Reactor> declared = new LinkedHashMap<>();
    private final Set<String> begun = new HashSet<>();
    private final Syntax.File syntax;
    private final JavaScope namespace;
    private int nesting;

    Declarations(String file, SourceFile source) {
      syntax = parser.apply(file);
      Set<JavaScope.Preamble> imported = new LinkedHashSet<>();
      for (Syntax.Import statement : syntax.imports()) {
        SourceText path = statement.path();
        Module module =
            ModuleLoader.this.module(
                requireNonNull(source.imports().get(path.text())), path.place());
        imported.addAll(module.preambles);
        statement.aliases().forEach(alias -> importClass(alias, module, path));
      }
      JavaScope outer = new JavaScope(List.of(), List.of(), List.copyOf(imported));
      namespace = compile(JavaText.nameOf(file), syntax.preambles(), outer, false).then(outer);
    }

    private void importClass(Syntax.Alias alias, Module from, SourceText path) {
      ClassTemplate template = from.classes.get(alias.original().text());
      if (template == null) {
        throw alias
            .original()
            .error(
                path
                    + " has no reactor class "
                    + alias.original()
                    + " to import, only "
                    + from.classes.keySet());
      }
      if (visible.put(alias.local().text(), template) != null) {
        throw alias.local().error(alias.local() + " is imported twice: rename one with 'as'");
      }
    }

    Module module() {
      List<Syntax.Reactor> mains =
          syntax.reactors().stream().filter(Syntax.Reactor::isMain).toList();
      if (mains.size() > 1) {
        throw mains.get(1).name().error("a file has only one main reactor");
      }
      for (Syntax.Reactor reactor : syntax.reactors()) {
        String name = reactor.name().text();
        if (!reactor.isMain()
            && (visible.containsKey(name) || declared.put(name, reactor) != null)) {
          throw reactor.name().error("there already is a reactor class " + name);
        }
      }
      Map<String, ClassTemplate> classes = new LinkedHashMap<>();
      declared.values().forEach(it -> classes.put(it.name().text(), template(it.name())));
      mains.forEach(this::define);
      return new Module(classes, namespace.own());
    }

    private ClassTemplate template(SourceText name) {
      Syntax.Reactor reactor = declared.get(name.text());
      if (reactor != null && !visible.containsKey(name.text())) {
        if (!begun.add(name.text())) {
          throw name.error(name + " extends itself");
        }
        checkDepth(++nesting, name);
        visible.put(name.text(), define(reactor));
        nesting--;
      }
      return ClassDefinition.find(visible, name);
    }

    private ClassDefinition define(Syntax.Reactor reactor) {
      JavaScope inherited = NOTHING;
      int depth = 1;
      for (Syntax.Use use : reactor.bases()) {
        if (!(template(use.name()) instanceof ClassDefinition base)) {
          throw use.name()
              .error(use.name() + " comes from an object, and only source can be extended");
        }
        inherited = inherited.then(base.inherited);
        depth = Math.max(depth, base.depth + 1);
      }
      checkDepth(depth, reactor.name());
      inherited =
          compile(reactor.name().text(), reactor.preambles(), inherited.then(namespace), true)
              .then(inherited);
      boolean isPlain = inherited.own().isEmpty();
      ClassDefinition definition =
          new ClassDefinition(
              reactor,
              visible,
              inherited,
              isPlain ? namespace : inherited.then(namespace),
              depth,
              counter);
      definitions.add(definition);
      return definition;
    }

    private void checkDepth(int depth, SourceText name) {
      if (depth > LfLimits.NESTING) {
        throw name.error("'extends' may nest only " + LfLimits.NESTING + " deep");
      }
    }
  }

  /** Compiles some preambles, and returns what they add to the scope around them. */
  private JavaScope compile(
      String label, List<SourceText> preambles, JavaScope outer, boolean isInReactor) {
    if (preambles.isEmpty()) {
      return NOTHING;
    }
    List<SourceText> imports = new ArrayList<>();
    JavaSourceBuilder source = new JavaSourceBuilder(label, preambles.get(0).place());
    preambles.forEach(preamble -> source.copy(withoutImports(preamble, imports)));
    JavaScope inner = new JavaScope(imports, List.of(), List.of()).then(outer);
    GeneratedClass unit = source.finish(inner, List.of(), "java.lang.Object");
    return new JavaScope(imports, List.of(toolchain.compilePreamble(unit, isInReactor)), List.of());
  }

  /** Moves the import statements of a preamble to a list, and leaves spaces in their place. */
  private static SourceText withoutImports(SourceText preamble, List<SourceText> imports) {
    String java = preamble.text();
    StringBuilder rest = new StringBuilder(java);
    Matcher statement =
        Pattern.compile("\\bimport\\s[\\p{javaJavaIdentifierPart}\\s.*]*+;?")
            .matcher(JavaText.mask(java));
    SourcePosition place = preamble.place();
    for (int previous = 0; statement.find(); previous = statement.start()) {
      place = place.after(java, previous, statement.start());
      String text = java.substring(statement.start(), statement.end());
      imports.add(new SourceText(text, place));
      for (int i = statement.start(); i < statement.end(); i++) {
        rest.setCharAt(i, java.charAt(i) == '\n' ? '\n' : ' ');
      }
    }
    return new SourceText(rest.toString(), preamble.place());
  }

  /** Resolves all Java types, with one run of the compiler for each distinct scope. */
  private void resolveTypes() {
    record Question(ClassDefinition definition, SourceText type) {}
    IdentityHashMap<JavaScope, List<Question>> byNamespace = new IdentityHashMap<>();
    List<List<Question>> groups = new ArrayList<>();
    for (ClassDefinition definition : definitions) {
      Set<String> asked = new HashSet<>();
      for (SourceText type : definition.syntax.types()) {
        String text = type.text().strip();
        if (definition.syntax.variables().contains(text)) {
          definition.types.put(type.text(), JavaType.variable(text));
        } else if (JavaType.wellKnown(text) == null && asked.add(type.text())) {
          List<Question> group =
              byNamespace.computeIfAbsent(definition.namespace, unused -> new ArrayList<>());
          if (group.isEmpty()) {
            groups.add(group);
          }
          group.add(new Question(definition, type));
        }
      }
    }
    List<GeneratedClass> units = new ArrayList<>();
    for (List<Question> group : groups) {
      JavaSourceBuilder source = new JavaSourceBuilder("Types", group.get(0).type.place());
      for (int i = 0; i < group.size(); i++) {
        TypeResolver.ask(source, i, group.get(i).definition.syntax.variables(), group.get(i).type);
      }
      units.add(source.finish(group.get(0).definition.namespace, List.of(), "java.lang.Object"));
    }
    Iterator<List<JavaType>> answers = toolchain.resolve(units).iterator();
    for (List<Question> group : groups) {
      Iterator<JavaType> types = answers.next().iterator();
      group.forEach(question -> question.definition.types.put(question.type.text(), types.next()));
    }
  }
}
