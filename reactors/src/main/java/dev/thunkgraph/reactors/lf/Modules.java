package dev.thunkgraph.reactors.lf;

import static java.util.Objects.requireNonNull;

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

/** Reads the files of a program, compiles their preambles, and looks up the names in them. */
final class Modules {
  /**
   * What a file offers to those that import it.
   *
   * @param classes all that it declares, but for its main reactor
   */
  record Module(Map<String, Template> classes, List<Namespace.Preamble> preambles) {}

  private static final Namespace NOTHING = new Namespace(List.of(), List.of(), List.of());

  private final Map<String, Sources.Source> sources;
  private final Function<String, Syntax.File> parser;
  private final Toolchain toolchain;
  private final Map<String, Module> modules = new HashMap<>();
  private final List<String> importing = new ArrayList<>();
  private final List<Definition> definitions = new ArrayList<>();
  private final Census census = new Census();

  Modules(
      Map<String, Sources.Source> sources,
      Function<String, Syntax.File> parser,
      Toolchain toolchain) {
    this.sources = sources;
    this.parser = parser;
    this.toolchain = toolchain;
  }

  /** Loads a file with all that it imports. */
  Module load(String root) {
    Module module = module(root, Place.startOf(root));
    resolveTypes();
    return module;
  }

  /** Those of one file, its main reactor included. */
  List<Definition> definitionsOf(String file) {
    return definitions.stream().filter(it -> it.syntax.name().place().file().equals(file)).toList();
  }

  private Module module(String file, Place importedAt) {
    Module known = modules.get(file);
    if (known != null) {
      return known;
    }
    if (importing.contains(file)) {
      List<String> ring = importing.subList(importing.indexOf(file), importing.size());
      throw importedAt.error(
          "the imports form a cycle: " + String.join(" -> ", ring) + " -> " + file);
    }
    if (importing.size() > Limits.NESTING) {
      throw importedAt.error("imports may nest only " + Limits.NESTING + " deep");
    }
    importing.add(file);
    Sources.Source source = requireNonNull(sources.get(file));
    Module module =
        ObjectFile.isNamed(file)
            ? Library.read(file, source.blob(), importedAt, toolchain)
            : new Declarations(file, source).module();
    importing.remove(importing.size() - 1);
    modules.put(file, module);
    return module;
  }

  /** The classes of one source file. */
  private final class Declarations {
    private final Map<String, Template> visible = new HashMap<>();
    private final Map<String, Syntax.Reactor> declared = new LinkedHashMap<>();
    private final Set<String> begun = new HashSet<>();
    private final Syntax.File syntax;
    private final Namespace namespace;
    private int nesting;

    Declarations(String file, Sources.Source source) {
      syntax = parser.apply(file);
      Set<Namespace.Preamble> imported = new LinkedHashSet<>();
      for (Syntax.Import statement : syntax.imports()) {
        Excerpt path = statement.path();
        Module module =
            Modules.this.module(requireNonNull(source.imports().get(path.text())), path.place());
        imported.addAll(module.preambles);
        statement.aliases().forEach(alias -> importClass(alias, module, path));
      }
      Namespace outer = new Namespace(List.of(), List.of(), List.copyOf(imported));
      namespace = compile(JavaText.nameOf(file), syntax.preambles(), outer, false).then(outer);
    }

    private void importClass(Syntax.Alias alias, Module from, Excerpt path) {
      Template template = from.classes.get(alias.original().text());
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
      Map<String, Template> classes = new LinkedHashMap<>();
      declared.values().forEach(it -> classes.put(it.name().text(), template(it.name())));
      mains.forEach(this::define);
      return new Module(classes, namespace.own());
    }

    private Template template(Excerpt name) {
      Syntax.Reactor reactor = declared.get(name.text());
      if (reactor != null && !visible.containsKey(name.text())) {
        if (!begun.add(name.text())) {
          throw name.error(name + " extends itself");
        }
        checkDepth(++nesting, name);
        visible.put(name.text(), define(reactor));
        nesting--;
      }
      return Definition.find(visible, name);
    }

    private Definition define(Syntax.Reactor reactor) {
      Namespace inherited = NOTHING;
      int depth = 1;
      for (Syntax.Use use : reactor.bases()) {
        if (!(template(use.name()) instanceof Definition base)) {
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
      Definition definition =
          new Definition(
              reactor,
              visible,
              inherited,
              isPlain ? namespace : inherited.then(namespace),
              depth,
              census);
      definitions.add(definition);
      return definition;
    }

    private void checkDepth(int depth, Excerpt name) {
      if (depth > Limits.NESTING) {
        throw name.error("'extends' may nest only " + Limits.NESTING + " deep");
      }
    }
  }

  /** What some preambles add to the namespace that they are in. */
  private Namespace compile(
      String label, List<Excerpt> preambles, Namespace outer, boolean isInReactor) {
    if (preambles.isEmpty()) {
      return NOTHING;
    }
    List<Excerpt> imports = new ArrayList<>();
    JavaSource source = new JavaSource(label, preambles.get(0).place());
    preambles.forEach(preamble -> source.copy(withoutImports(preamble, imports)));
    Namespace inner = new Namespace(imports, List.of(), List.of()).then(outer);
    Unit unit = source.finish(inner, List.of(), "java.lang.Object");
    return new Namespace(imports, List.of(toolchain.compilePreamble(unit, isInReactor)), List.of());
  }

  /** Moves the import statements of a preamble to a list, and leaves spaces in their place. */
  private static Excerpt withoutImports(Excerpt preamble, List<Excerpt> imports) {
    String java = preamble.text();
    StringBuilder rest = new StringBuilder(java);
    Matcher statement =
        Pattern.compile("\\bimport\\s[\\p{javaJavaIdentifierPart}\\s.*]*+;?")
            .matcher(JavaText.mask(java));
    Place place = preamble.place();
    for (int previous = 0; statement.find(); previous = statement.start()) {
      place = place.after(java, previous, statement.start());
      String text = java.substring(statement.start(), statement.end());
      imports.add(new Excerpt(text, place));
      for (int i = statement.start(); i < statement.end(); i++) {
        rest.setCharAt(i, java.charAt(i) == '\n' ? '\n' : ' ');
      }
    }
    return new Excerpt(rest.toString(), preamble.place());
  }

  /** Classes that share a namespace are answered by one run of the compiler. */
  private void resolveTypes() {
    record Question(Definition definition, Excerpt type) {}
    IdentityHashMap<Namespace, List<Question>> byNamespace = new IdentityHashMap<>();
    List<List<Question>> groups = new ArrayList<>();
    for (Definition definition : definitions) {
      Set<String> asked = new HashSet<>();
      for (Excerpt type : definition.syntax.types()) {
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
    List<Unit> units = new ArrayList<>();
    for (List<Question> group : groups) {
      JavaSource source = new JavaSource("Types", group.get(0).type.place());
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
