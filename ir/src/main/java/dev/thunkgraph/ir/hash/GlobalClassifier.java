package dev.thunkgraph.ir.hash;

import dev.thunkgraph.ir.hash.CanonicalForm.Role;
import dev.thunkgraph.ir.text.Entity;
import dev.thunkgraph.ir.text.Entity.Form;
import dev.thunkgraph.ir.text.FunctionHeader;
import dev.thunkgraph.ir.text.Lexer;
import dev.thunkgraph.ir.text.LlvmNames;
import dev.thunkgraph.ir.text.MalformedException;
import dev.thunkgraph.ir.text.ModuleText;
import dev.thunkgraph.ir.text.Token;
import dev.thunkgraph.ir.text.TokenKind;
import dev.thunkgraph.ir.text.Tokens;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Works out the {@link Linkage} and the {@link Trait}s of each function, variable and alias of a
 * module.
 */
final class GlobalClassifier {
  private static final Set<String> SORTS = Set.of("global", "constant", "alias", "ifunc");

  private final ModuleScope scope;
  private final ModuleText module;
  private final Map<Integer, Integer> groupTraits = new HashMap<>();
  private final Map<Integer, Boolean> bindingGroups = new HashMap<>();
  private int ofAll;

  private GlobalClassifier(ModuleScope scope) {
    this.scope = scope;
    this.module = scope.module;
  }

  /**
   * Classifies all globals. {@code shapes} are the canonical forms of the module's templates, by
   * their numbers.
   */
  static void classify(ModuleScope scope, List<CanonicalForm> shapes) {
    GlobalClassifier classifier = new GlobalClassifier(scope);

    for (ModuleGlobal global : scope.globals) {
      switch (global.entity.form()) {
        case DEFINITION -> classifier.definition(global, shapes.get(global.entity.body()));
        case DECLARATION -> classifier.declaration(global);
        default -> classifier.data(global);
      }
    }
    MergeableConstants.unmarkShared(scope);
    for (Entity entity : scope.nameless) {
      classifier.ofAll |= Trait.ORDERS_USES.when(entity.form() == Form.USE_LIST_ORDER);
      if (entity.form() == Form.ASSEMBLY) {
        classifier.anchorNamesIn(entity);
      }
    }
    for (ModuleGlobal global : scope.globals) {
      // A uselistorder directive depends on the number of uses, and numbered globals must have no
      // gaps.
      global.traits |=
          Trait.ANCHORED.when(
              Trait.ORDERS_USES.in(classifier.ofAll) || global.name.startsWith("\0"));
    }
  }

  private void definition(ModuleGlobal function, CanonicalForm shape) {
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
            groupTraits.computeIfAbsent(name, absent -> AttributeTraits.traitsOf(group(name)));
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
    return group == null ? List.of() : module.skeletonLexer(group).rest();
  }

  private boolean canLeaveComdat(ModuleGlobal function) {
    Entity comdat = scope.find(Form.COMDAT, function.entity.name());
    return comdat != null
        && !function.isLocal()
        && Tokens.find(module.skeletonLexer(comdat).rest(), "any") >= 0;
  }

  private void declaration(ModuleGlobal function) {
    FunctionHeader header = module.skeletonHeader(function.entity);
    function.shape = Canonicaliser.of(header);
    boolean bound = AttributeTraits.bindToName(header.attributes());
    for (Token token : header.attributes()) {
      bound |=
          token.kind() == TokenKind.ATTRIBUTES
              && bindingGroups.computeIfAbsent(
                  token.name(), name -> AttributeTraits.bindToName(group(name)));
    }
    function.traits |= Trait.ANCHORED.when(bound);
    qualify(function, header.qualifiers());
    function.traits |=
        Trait.ADDRESS_MATTERS.when(
            Trait.ADDRESSED.in(function.traits) && !header.has("unnamed_addr"));
  }

  private static void qualify(ModuleGlobal global, List<Token> qualifiers) {
    global.linkage = Linkage.of(qualifiers);
    for (Token qualifier : qualifiers) {
      global.traits |= Trait.ANCHORED.when(qualifier.startsWith("dll"));
    }
  }

  private void data(ModuleGlobal global) {
    Lexer lexer = module.skeletonLexer(global.entity);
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
      for (Token token : module.skeletonLexer(global.entity).rest()) {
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
      if (token.kind() == TokenKind.STRING) {
        for (Matcher words = word.matcher(LlvmNames.unquote(token.text())); words.find(); ) {
          String bare = words.group().replaceFirst("^\\$+", "");
          for (String name : List.of(words.group(), bare, bare.replaceFirst("^(\\.L|_)", ""))) {
            ModuleGlobal global = scope.global(name);
            if (global != null) {
              global.traits |= Trait.ANCHORED.bit() | Trait.NAMED_BY_ASSEMBLY.bit();
            }
          }
        }
      }
    }
  }
}
