package dev.thunkgraph.ir.hash;

import dev.thunkgraph.ir.hash.Shape.Role;
import dev.thunkgraph.ir.text.Entity;
import dev.thunkgraph.ir.text.Entity.Form;
import dev.thunkgraph.ir.text.Header;
import dev.thunkgraph.ir.text.Kind;
import dev.thunkgraph.ir.text.Lexer;
import dev.thunkgraph.ir.text.MalformedException;
import dev.thunkgraph.ir.text.ModuleText;
import dev.thunkgraph.ir.text.Names;
import dev.thunkgraph.ir.text.Token;
import dev.thunkgraph.ir.text.Tokens;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Gives each global of a module its linkage and its traits. */
final class Classifier {
  private static final Set<String> SORTS = Set.of("global", "constant", "alias", "ifunc");

  private final Scope scope;
  private final ModuleText module;
  private final Map<Integer, Integer> groupTraits = new HashMap<>();
  private final Map<Integer, Boolean> bindingGroups = new HashMap<>();
  private int ofAll;

  private Classifier(Scope scope) {
    this.scope = scope;
    this.module = scope.module;
  }

  /** The shapes are those of the module's templates, by their numbers. */
  static void classify(Scope scope, List<Shape> shapes) {
    Classifier classifier = new Classifier(scope);

    for (Global global : scope.globals) {
      switch (global.entity.form()) {
        case DEFINITION -> classifier.definition(global, shapes.get(global.entity.body()));
        case DECLARATION -> classifier.declaration(global);
        default -> classifier.data(global);
      }
    }
    Constants.keepWhole(scope);
    for (Entity entity : scope.nameless) {
      classifier.ofAll |= Trait.ORDERS_USES.when(entity.form() == Form.USE_LIST_ORDER);
      if (entity.form() == Form.ASSEMBLY) {
        classifier.anchorNamesIn(entity);
      }
    }
    for (Global global : scope.globals) {
      // An order of uses counts the uses, and a numbered global may leave no gap.
      global.traits |=
          Trait.ANCHORED.when(
              Trait.ORDERS_USES.in(classifier.ofAll) || global.name.startsWith("\0"));
    }
  }

  private void definition(Global function, Shape shape) {
    Entity entity = function.entity;
    function.defined = true;
    function.shape = shape;
    function.traits |= shape.traits();
    qualify(function, module.qualifiers(entity));
    ofAll |= shape.traits();
    boolean unknown = Trait.NOT_UNDERSTOOD.in(shape.traits());
    for (int slot : shape.slots()) {
      Role role = Role.of(slot);
      int name = entity.holes()[Role.hole(slot)];
      if (role == Role.ADDRESS) {
        scope.global(name, entity).noteUser(function);
      }
      if (role == Role.OWN_ATTRIBUTES) {
        function.traits |=
            groupTraits.computeIfAbsent(name, absent -> Attributes.traitsOf(group(name)));
      } else if (role == Role.UNLOCATED_CALL
          || (unknown && (role == Role.CALL || role == Role.ADDRESS))) {
        // A call with no location would be invalid once its callee had debug information.
        scope.global(name, entity).traits |= Trait.ANCHORED.bit();
      }
    }
    if (Trait.HAS_ASSEMBLY.in(shape.traits())) {
      anchorNamesIn(entity);
    }
    function.traits |=
        Trait.ANCHORED.when(
            unknown
                || LibraryNames.contain(function.name)
                || Trait.HAS_ASSEMBLY.in(shape.traits())
                || (Trait.IN_OWN_COMDAT.in(shape.traits()) && !canLeaveComdat(function)));
    boolean unnamed =
        Trait.UNNAMED_ADDRESS.in(shape.traits())
            || (Trait.LOCALLY_UNNAMED_ADDRESS.in(shape.traits()) && function.isLocal());
    function.traits |= Trait.ADDRESS_MATTERS.when(!unnamed);
  }

  private List<Token> group(int name) {
    Entity group = scope.find(Form.ATTRIBUTES, name);
    return group == null ? List.of() : module.outline(group).rest();
  }

  private boolean canLeaveComdat(Global function) {
    Entity comdat = scope.find(Form.COMDAT, function.entity.name());
    return comdat != null
        && !function.isLocal()
        && Tokens.find(module.outline(comdat).rest(), "any") >= 0;
  }

  private void declaration(Global function) {
    Header header = module.outlinedHeader(function.entity);
    function.shape = ShapeWriter.of(header);
    boolean bound = Attributes.bindToName(header.attributes());
    for (Token token : header.attributes()) {
      bound |=
          token.kind() == Kind.ATTRIBUTES
              && bindingGroups.computeIfAbsent(
                  token.name(), name -> Attributes.bindToName(group(name)));
    }
    function.traits |= Trait.ANCHORED.when(bound);
    qualify(function, header.qualifiers());
    function.traits |=
        Trait.ADDRESS_MATTERS.when(
            Trait.ADDRESSED.in(function.traits) && !header.has("unnamed_addr"));
  }

  private static void qualify(Global global, List<Token> qualifiers) {
    global.linkage = Linkage.of(qualifiers);
    for (Token qualifier : qualifiers) {
      global.traits |= Trait.ANCHORED.when(qualifier.startsWith("dll"));
    }
  }

  private void data(Global global) {
    Lexer lexer = module.outline(global.entity);
    List<Token> head = new ArrayList<>();
    Token sort = lexer.next();
    for (; sort != null && !SORTS.contains(sort.text()); sort = lexer.next()) {
      head.add(sort);
    }
    global.defined = Tokens.find(head, "external") < 0 && Tokens.find(head, "extern_weak") < 0;
    if (sort == null || !skipsOne(lexer) || (global.defined && lexer.next() == null)) {
      throw new MalformedException(
          global.entity.line(),
          "expected a variable, a constant or an alias, with a type and a value");
    }
    qualify(global, head.subList(2, head.size()));
    global.traits |= Trait.ANCHORED.bit();
    global.constant = sort.is("constant");
    global.interchangeable =
        global.constant
            && global.isLocal()
            && Tokens.find(head, "unnamed_addr") >= 0
            && Tokens.find(head, "thread_local") < 0
            && Tokens.find(head, "externally_initialized") < 0
            && !module.isUsed(global.entity.name(), ModuleText.PINNED);
    if (sort.is("alias") || sort.is("ifunc")) {
      for (Token token : module.outline(global.entity).rest()) {
        if (token.kind().isGlobal() && token.name() != global.entity.name()) {
          scope.global(token.name(), global.entity).traits |= Trait.ALIASED.bit();
        }
      }
    }
  }

  /** Skips a token, or all that it encloses. */
  private static boolean skipsOne(Lexer lexer) {
    int depth = 0;
    for (Token token; (token = lexer.next()) != null; ) {
      depth += token.nesting();
      if (depth == 0) {
        return true;
      }
    }
    return false;
  }

  /** Assembly may call, or define, any global whose name is in it. */
  private void anchorNamesIn(Entity entity) {
    Pattern word = Pattern.compile("[\\w.$]+");
    for (Token token : module.lexer(entity).rest()) {
      if (token.kind() == Kind.STRING) {
        for (Matcher words = word.matcher(Names.unquote(token.text())); words.find(); ) {
          String bare = words.group().replaceFirst("^\\$+", "");
          for (String name : List.of(words.group(), bare, bare.replaceFirst("^(\\.L|_)", ""))) {
            Global global = scope.global(name);
            if (global != null) {
              global.traits |= Trait.ANCHORED.bit() | Trait.NAMED_BY_ASSEMBLY.bit();
            }
          }
        }
      }
    }
  }
}
