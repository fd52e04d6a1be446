package dev.thunkgraph.reactors.lf.syntax;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.reactors.lf.grammar.LfParser;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import javax.lang.model.SourceVersion;
import org.antlr.v4.runtime.ParserRuleContext;
import org.jspecify.annotations.Nullable;

/**
 * Converts the ANTLR parse tree of one reactor class to a {@link Syntax.Reactor}, and refuses what
 * the grammar allows but the language does not.
 */
public final class ReactorSyntaxReader {
  public static final String BANK_INDEX = "bank_index";

  private static final Set<String> TRIGGERS = Set.of("startup", "reset", "shutdown");
  private static final Set<String> POLICIES = Set.of("defer", "drop", "replace", "update");

  private final FileSyntaxReader file;
  private final LfParser.ReactorContext tree;
  private final Attributes attributes;
  private final Map<String, SourceText> parameterTypes = new HashMap<>();
  private final List<SourceText> preambles = new ArrayList<>();
  private final List<Syntax.Entry> members = new ArrayList<>();
  private final List<SourceText> types = new ArrayList<>();
  private int reactions;
  private int modes;
  private String className = "";
  private boolean usesBankIndex;

  ReactorSyntaxReader(FileSyntaxReader file, LfParser.ReactorContext tree) {
    this.file = file;
    this.tree = tree;
    this.attributes = new Attributes(file, tree.attribute(), "pure", "version", "native");
  }

  Syntax.Reactor read() {
    SourcePosition place = SourceParser.placeOf(file.file, tree.REACTOR().getSymbol());
    boolean isMain = tree.MAIN() != null || tree.FEDERATED() != null;
    if (tree.name() == null && !isMain) {
      throw place.error("only the main reactor may go without a name");
    }
    SourceText name =
        tree.name() == null ? new SourceText(JavaText.nameOf(file.file), place) : name(tree.name());
    className = name.text();
    noteHost(tree.host());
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
    SourceText factory = attributes.factory();
    return new Syntax.Reactor(
        name,
        isMain,
        variables,
        bases,
        preambles,
        members,
        types,
        attributes.version(),
        factory == null ? null : new Syntax.Native(factory, attributes.isPure()));
  }

  private void noteHost(LfParser.@Nullable HostContext host) {
    if (host != null) {
      file.note(file.place(host), "the host after 'at' is ignored: --cluster places the federates");
    }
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

  private void read(LfParser.MemberContext member, @Nullable String mode) {
    boolean isNativeOutput =
        member.port() != null && member.port().OUTPUT() != null && attributes.factory() != null;
    Attributes own =
        new Attributes(
            file,
            member.attribute(),
            member.reaction() != null ? "pure" : isNativeOutput ? "depends_on" : "");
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
      modes++;
      SourceText name =
          modal.name() == null
              ? new SourceText(className + "$mode" + modes, file.place(modal))
              : name(modal.name());
      members.add(new Syntax.Entry(new Syntax.Mode(name, modal.INITIAL() != null), null));
      modal.member().forEach(inner -> read(inner, name.text()));
    } else if (part instanceof LfParser.ReactionContext reaction) {
      members.add(new Syntax.Entry(reaction(reaction, own.isPure()), mode));
    } else if (part instanceof LfParser.PortContext it) {
      Syntax.Port port =
          new Syntax.Port(
              name(it.name()),
              typeOrVoid(it.type(), it),
              it.INPUT() != null,
              it.MUTABLE() != null,
              width(it.width()),
              own.dependsOn());
      members.add(new Syntax.Entry(port, null));
    } else {
      members.add(new Syntax.Entry(declaration(part), mode));
    }
  }

  private Syntax.Member declaration(ParserRuleContext part) {
    if (part instanceof LfParser.WatchdogContext it) {
      SourceText name = name(it.name());
      List<Syntax.Reference> effects = it.effect().stream().map(this::effect).toList();
      return new Syntax.Watchdog(
          name,
          value(it.value()),
          new Syntax.Reaction(
              name, false, false, List.of(), List.of(), effects, file.java(it.java()), null));
    }
    if (part instanceof LfParser.StateContext it) {
      SourceText name = name(it.name());
      Syntax.Value initial = initialiser(it.initialiser());
      return new Syntax.State(name, typeOf(name, it.type(), initial), initial, it.RESET() != null);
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
          it.WAVY_ARROW() != null,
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
    noteHost(it.host());
    List<Syntax.Argument> arguments = new ArrayList<>();
    for (LfParser.ArgumentContext argument : it.argument()) {
      // In the argument of a bank, the index is that of the new member.
      Syntax.Value value =
          it.width() == null
              ? requireNonNull(initialiser(argument.initialiser()))
              : file.value(argument.initialiser());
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
        attributes.isPure() || isMarkedPure,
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
      var unused = new Attributes(file, it.attribute());
      SourceText name = name(it.name());
      Syntax.Value byDefault = initialiser(it.initialiser());
      SourceText type = typeOf(name, it.type(), byDefault);
      parameterTypes.putIfAbsent(name.text(), type);
      parameters.add(new Syntax.Parameter(name, type, byDefault, false));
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

  /** The type that is written, or else that of a literal, a time or a parameter. */
  private SourceText typeOf(
      SourceText name, LfParser.@Nullable TypeContext written, Syntax.@Nullable Value value) {
    if (written != null) {
      return type(written);
    }
    SourceText ofParameter = value instanceof Syntax.Name it ? parameterTypes.get(it.text()) : null;
    if (ofParameter != null) {
      return ofParameter;
    }
    if (value instanceof Syntax.Time
        || (value instanceof Syntax.Name it && Syntax.Time.isExtreme(it.text()))) {
      return new SourceText("time", name.place());
    }
    if (value instanceof Syntax.Literal it) {
      return new SourceText(JavaText.typeOfLiteral(it.text()), name.place());
    }
    throw name.place()
        .unsupported(
            "leaving out the type of " + name,
            "it follows only from a literal, a time or a parameter");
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

  /** A sum becomes Java. */
  private Syntax.@Nullable Value width(LfParser.@Nullable WidthContext it) {
    if (it == null) {
      return null;
    }
    List<Syntax.Value> terms = values(it.value());
    if (terms.size() == 1) {
      return terms.get(0);
    }
    StringJoiner sum = new StringJoiner(" + ");
    for (int i = 0; i < terms.size(); i++) {
      sum.add(
          terms.get(i) instanceof Syntax.Java java
              ? "(" + java.text() + "\n)"
              : it.value(i).getText());
    }
    return new Syntax.Java(sum.toString(), terms.get(0).place());
  }

  private Syntax.@Nullable Value initialiser(LfParser.@Nullable InitialiserContext it) {
    if (it == null) {
      return null;
    }
    noteBankIndex(it);
    return file.value(it);
  }

  private void noteBankIndex(ParserRuleContext value) {
    usesBankIndex |= JavaText.words(file.excerpt(value).text()).contains(BANK_INDEX);
  }

  private List<Syntax.Value> values(List<LfParser.ValueContext> list) {
    return list.stream().map(this::value).toList();
  }

  private Syntax.Value value(LfParser.ValueContext it) {
    noteBankIndex(it);
    return file.value(it);
  }
}
