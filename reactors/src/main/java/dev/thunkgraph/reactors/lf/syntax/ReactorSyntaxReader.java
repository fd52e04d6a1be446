package dev.thunkgraph.reactors.lf.syntax;

import dev.thunkgraph.reactors.lf.grammar.LfParser;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import javax.lang.model.SourceVersion;
import org.antlr.v4.runtime.ParserRuleContext;
import org.jspecify.annotations.Nullable;

/**
 * Converts the ANTLR parse tree of one reactor class to a {@link Syntax.Reactor}, and refuses what
 * the grammar allows but the language does not.
 */
public final class ReactorSyntaxReader {
  public static final String BANK_INDEX = "bank_index";

  /** They tell Lingua Franca's diagrams what to show, and mean nothing to a run. */
  private static final Set<String> DRAWING_ATTRIBUTES = Set.of("label", "icon", "side", "layout");

  private static final Set<String> TRIGGERS = Set.of("startup", "reset", "shutdown");
  private static final Set<String> POLICIES = Set.of("defer", "drop", "replace", "update");

  private final FileSyntaxReader file;
  private final LfParser.ReactorContext tree;
  private final boolean isPure;
  private final List<SourceText> preambles = new ArrayList<>();
  private final List<Syntax.Entry> members = new ArrayList<>();
  private final List<SourceText> types = new ArrayList<>();
  private int reactions;
  private boolean usesBankIndex;

  ReactorSyntaxReader(FileSyntaxReader file, LfParser.ReactorContext tree) {
    this.file = file;
    this.tree = tree;
    this.isPure = isPure(tree.attribute(), true);
  }

  Syntax.Reactor read() {
    SourcePosition place = SourceParser.placeOf(file.file, tree.REACTOR().getSymbol());
    boolean isMain = tree.MAIN() != null;
    if (tree.name() == null && !isMain) {
      throw place.error("only the main reactor may go without a name");
    }
    SourceText name =
        tree.name() == null ? new SourceText(JavaText.nameOf(file.file), place) : name(tree.name());
    List<String> variables = variables(isMain);
    List<Syntax.Use> bases = tree.use().stream().map(this::use).toList();
    List<Syntax.Parameter> parameters =
        tree.parameters() == null ? List.of() : parameters(tree.parameters());
    parameters.forEach(parameter -> members.add(new Syntax.Entry(parameter, null)));
    tree.member().forEach(member -> read(member, null));
    if (usesBankIndex && parameters.stream().noneMatch(it -> it.name().text().equals(BANK_INDEX))) {
      SourceText type = new SourceText("int", place);
      Syntax.Value zero = new Syntax.Literal("0", place);
      members.add(
          0,
          new Syntax.Entry(
              new Syntax.Parameter(new SourceText(BANK_INDEX, place), type, zero, true), null));
    }
    return new Syntax.Reactor(name, isMain, variables, bases, preambles, members, types);
  }

  private List<String> variables(boolean isMain) {
    if (tree.variables() == null) {
      return List.of();
    }
    if (isMain) {
      throw file.place(tree.variables()).error("the main reactor cannot be generic");
    }
    Set<String> variables = new LinkedHashSet<>();
    for (LfParser.NameContext variable : tree.variables().name()) {
      if (!variables.add(name(variable).text())) {
        throw file.place(variable)
            .error("the type parameter " + variable.getText() + " is given twice");
      }
    }
    return List.copyOf(variables);
  }

  private boolean isPure(List<LfParser.AttributeContext> attributes, boolean mayBe) {
    boolean found = false;
    for (LfParser.AttributeContext attribute : attributes) {
      String name = attribute.name(0).getText();
      if (name.equals("pure") && (!mayBe || attribute.OPEN_PAREN() != null)) {
        throw file.place(attribute)
            .error("@pure stands, with no arguments, before a reactor or a reaction");
      }
      if (!name.equals("pure") && !DRAWING_ATTRIBUTES.contains(name)) {
        throw file.place(attribute).unsupported("the attribute @" + name, "");
      }
      found |= name.equals("pure");
    }
    return found;
  }

  private void read(LfParser.MemberContext member, @Nullable String mode) {
    boolean isMarkedPure = isPure(member.attribute(), member.reaction() != null);
    ParserRuleContext part = (ParserRuleContext) member.getChild(member.getChildCount() - 1);
    boolean isOfTheClass =
        member.preamble() != null
            || member.port() != null
            || member.method() != null
            || member.modal() != null;
    if (mode != null && isOfTheClass) {
      throw file.place(part)
          .error("a mode cannot hold a port, a method, a preamble or another mode");
    }
    if (part instanceof LfParser.PreambleContext preamble) {
      preambles.add(file.java(preamble.java()));
    } else if (part instanceof LfParser.ModalContext modal) {
      SourceText name = name(modal.name());
      members.add(new Syntax.Entry(new Syntax.Mode(name, modal.INITIAL() != null), null));
      modal.member().forEach(inner -> read(inner, name.text()));
    } else if (part instanceof LfParser.ReactionContext reaction) {
      members.add(new Syntax.Entry(reaction(reaction, isMarkedPure), mode));
    } else {
      members.add(new Syntax.Entry(declaration(part), mode));
    }
  }

  private Syntax.Member declaration(ParserRuleContext part) {
    if (part instanceof LfParser.PortContext it) {
      return new Syntax.Port(
          name(it.name()), typeOrVoid(it.type(), it), it.INPUT() != null, width(it.width()));
    }
    if (part instanceof LfParser.StateContext it) {
      return new Syntax.State(
          name(it.name()), type(it.type()), initialiser(it.initialiser()), it.RESET() != null);
    }
    if (part instanceof LfParser.TimerContext it) {
      return new Syntax.Timer(name(it.name()), values(it.value()));
    }
    if (part instanceof LfParser.ActionContext it) {
      return action(it);
    }
    if (part instanceof LfParser.ChildContext it) {
      return child(it);
    }
    if (part instanceof LfParser.ConnectionContext it) {
      return new Syntax.Connection(
          file.place(it),
          ends(it.from),
          ends(it.to),
          it.PLUS() != null,
          it.value() == null ? null : value(it.value()));
    }
    return method((LfParser.MethodContext) part);
  }

  private Syntax.Action action(LfParser.ActionContext it) {
    SourceText policy = it.STRING() == null ? null : file.string(it.STRING().getSymbol());
    if (policy != null && !POLICIES.contains(policy.text())) {
      throw policy.error("the policy must be \"defer\", \"drop\", \"replace\" or \"update\"");
    }
    return new Syntax.Action(
        name(it.name()),
        typeOrVoid(it.type(), it),
        it.PHYSICAL() != null,
        values(it.value()),
        policy == null ? null : policy.text());
  }

  private Syntax.Child child(LfParser.ChildContext it) {
    List<Syntax.Argument> arguments = new ArrayList<>();
    for (LfParser.ArgumentContext argument : it.argument()) {
      // In the argument of a bank, the index is that of the new member.
      Syntax.Value value =
          it.width() == null ? value(argument.value()) : file.value(argument.value());
      arguments.add(new Syntax.Argument(file.excerpt(argument.name()), value));
    }
    return new Syntax.Child(name(it.name()), use(it.use()), width(it.width()), arguments);
  }

  private Syntax.Method method(LfParser.MethodContext it) {
    List<Syntax.Parameter> parameters = parameters(it.parameters());
    for (Syntax.Parameter parameter : parameters) {
      if (parameter.byDefault() != null) {
        throw parameter.byDefault().place().error("the parameter of a method has no default");
      }
    }
    return new Syntax.Method(
        name(it.name()), parameters, typeOrVoid(it.type(), it), file.java(it.java()));
  }

  private Syntax.Reaction reaction(LfParser.ReactionContext it, boolean isMarkedPure) {
    reactions++;
    String label = it.name() == null ? it.start.getText() + reactions : it.name().getText();
    if (it.triggers == null) {
      throw file.place(it)
          .error("a " + it.start.getText() + " needs a trigger, such as startup or an input");
    }
    LfParser.DeadlineContext deadline = it.deadline();
    return new Syntax.Reaction(
        new SourceText(label, file.place(it)),
        it.MUTATION() != null,
        isPure || isMarkedPure,
        references(it.triggers),
        it.sources == null ? List.of() : references(it.sources),
        it.effect().stream().map(this::effect).toList(),
        file.java(it.java()),
        deadline == null
            ? null
            : new Syntax.Deadline(value(deadline.value()), file.java(deadline.java())));
  }

  private List<Syntax.Parameter> parameters(LfParser.ParametersContext list) {
    List<Syntax.Parameter> parameters = new ArrayList<>();
    for (LfParser.ParameterContext it : list.parameter()) {
      isPure(it.attribute(), false);
      parameters.add(
          new Syntax.Parameter(
              name(it.name()), type(it.type()), initialiser(it.initialiser()), false));
    }
    return parameters;
  }

  private List<Syntax.Reference> references(LfParser.ReferencesContext list) {
    return list.reference().stream().map(it -> reference(it, null, List.of())).toList();
  }

  private List<Syntax.Reference> ends(LfParser.EndsContext list) {
    return list.end().stream()
        .map(
            it ->
                reference(
                    it.reference(), it.INTERLEAVED() == null ? null : "interleaved", List.of()))
        .toList();
  }

  private Syntax.Reference effect(LfParser.EffectContext it) {
    return it.reference() == null
        ? new Syntax.Reference(file.excerpt(it.name()), null, it.start.getText(), List.of())
        : reference(it.reference(), null, typeArguments(it.typeArguments()));
  }

  private Syntax.Reference reference(
      LfParser.ReferenceContext it, @Nullable String wrapper, List<SourceText> typeArguments) {
    SourceText port = it.name().size() > 1 ? file.excerpt(it.name(1)) : null;
    return new Syntax.Reference(file.excerpt(it.name(0)), port, wrapper, typeArguments);
  }

  private Syntax.Use use(LfParser.UseContext it) {
    return new Syntax.Use(file.excerpt(it.name()), typeArguments(it.typeArguments()));
  }

  private List<SourceText> typeArguments(LfParser.@Nullable TypeArgumentsContext list) {
    List<SourceText> arguments = new ArrayList<>();
    for (LfParser.TypeArgumentContext it :
        list == null ? List.<LfParser.TypeArgumentContext>of() : list.typeArgument()) {
      if (it.QUESTION() != null) {
        throw file.place(it).error("a reactor's type argument cannot be a wildcard");
      }
      arguments.add(type(it.type()));
    }
    return arguments;
  }

  private SourceText typeOrVoid(LfParser.@Nullable TypeContext type, ParserRuleContext owner) {
    return type == null ? new SourceText("void", file.place(owner)) : type(type);
  }

  private SourceText type(LfParser.TypeContext it) {
    SourceText type = it.java() != null ? file.java(it.java()) : file.excerpt(it);
    types.add(type);
    return type;
  }

  /** A name that is being declared, and so has to suit Java too. */
  private SourceText name(LfParser.NameContext it) {
    SourceText name = file.excerpt(it);
    if (SourceVersion.isKeyword(name.text()) || TRIGGERS.contains(name.text())) {
      throw name.error("'" + name + "' is reserved: choose another name");
    }
    if (name.text().length() > LfLimits.NAME_LENGTH) {
      throw name.error("a name may have at most " + LfLimits.NAME_LENGTH + " characters");
    }
    return name;
  }

  private Syntax.@Nullable Value width(LfParser.@Nullable WidthContext it) {
    return it == null ? null : value(it.value());
  }

  private Syntax.@Nullable Value initialiser(LfParser.@Nullable InitialiserContext it) {
    return it == null ? null : value(it.value());
  }

  private List<Syntax.Value> values(List<LfParser.ValueContext> list) {
    return list.stream().map(this::value).toList();
  }

  private Syntax.Value value(LfParser.ValueContext it) {
    usesBankIndex |= JavaText.words(file.excerpt(it).text()).contains(BANK_INDEX);
    return file.value(it);
  }
}
