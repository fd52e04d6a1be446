package dev.thunkgraph.reactors.lf.lower;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.reactors.lf.javac.GeneratedClass;
import dev.thunkgraph.reactors.lf.javac.JavaSourceBuilder;
import dev.thunkgraph.reactors.lf.javac.JavaType;
import dev.thunkgraph.reactors.lf.object.JsonMaps;
import dev.thunkgraph.reactors.lf.resolve.Specialisation;
import dev.thunkgraph.reactors.lf.syntax.JavaText;
import dev.thunkgraph.reactors.lf.syntax.ReactorSyntaxReader;
import dev.thunkgraph.reactors.lf.syntax.SourceText;
import dev.thunkgraph.reactors.lf.syntax.Syntax;
import dev.thunkgraph.reactors.lf.syntax.SyntaxErrors;
import dev.thunkgraph.reactors.time.Ticks;
import java.math.BigInteger;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Translates a value in a {@code .lf} file to an expression of the JSON form. A parameter or simple
 * literal of the right type is written directly. Anything else becomes a generated Java method, so
 * that javac checks it.
 */
final class ValueLowering {
  /**
   * What a value is for.
   *
   * @param label names it in the class that computes it
   * @param type its type, in the terms of any specialisation of the class that it stands in
   * @param defaultOf the parameter whose default it is, which sees only those before itself
   * @param isForBank whether it is an argument of a bank, in which {@code bank_index} is a member's
   */
  record Target(
      String label,
      Function<Specialisation, JavaType> type,
      @Nullable String defaultOf,
      boolean isForBank) {
    static Target of(String label, Function<Specialisation, JavaType> type) {
      return new Target(label, type, null, false);
    }
  }

  /** The operand name that stands for the index of a new member of a bank. */
  private static final String MEMBER_INDEX = "";

  private static final Pattern INTEGER = Pattern.compile("-?(0|[1-9][0-9]{0,18})");
  private static final Pattern DECIMAL = Pattern.compile("-?[0-9]{1,18}\\.[0-9]{1,18}");

  private final MethodRequests methods;
  private final Consumer<GeneratedMethod> onUse;

  ValueLowering(MethodRequests methods, Consumer<GeneratedMethod> onUse) {
    this.methods = methods;
    this.onUse = onUse;
  }

  static boolean isNull(Syntax.Value value) {
    return (value instanceof Syntax.Java java && java.text().strip().equals("null"))
        || (value instanceof Syntax.Name name && name.text().equals("null"));
  }

  /**
   * The Java for {@code forever} or {@code never}, unless the word is another or a preamble
   * declares it.
   */
  static Optional<String> extreme(String word, Specialisation owner) {
    return Syntax.Time.isExtreme(word) && owner.definition.namespace.ownersOf(word).isEmpty()
        ? Optional.of("java.time.Duration.ofNanos(" + Ticks.parseValue(word) + "L)")
        : Optional.empty();
  }

  /**
   * The time that a name stands for, if it is an extreme and no parameter; else the value itself.
   */
  private static Syntax.Value resolved(Syntax.Value value, Specialisation owner) {
    return value instanceof Syntax.Name name
            && Syntax.Time.isExtreme(name.text())
            && !owner.parameters().containsKey(name.text())
        ? new Syntax.Time(Ticks.parseValue(name.text()), name.place())
        : value;
  }

  /** For a delay, offset, period, spacing or deadline. */
  Object time(Specialisation owner, Syntax.Value value, String label) {
    if (resolved(value, owner) instanceof Syntax.Time time && time.ticks() < 0) {
      throw value
          .place()
          .error(
              "never is earlier than every time, so it is no length of time: what is not to happen takes forever");
    }
    return lower(owner, value, Target.of(label, unused -> JavaType.TIME));
  }

  Object width(Specialisation owner, Syntax.Value value, String label) {
    return lower(owner, value, Target.of(label, unused -> JavaType.INT));
  }

  Object lower(Specialisation owner, Syntax.Value value, Target target) {
    if (isNull(value)) {
      throw value.place().error("only state can be null: use an Optional");
    }
    Object direct = direct(owner, resolved(value, owner), target);
    if (direct != null) {
      return direct;
    }
    Map<String, Object> call = JsonMaps.object("at", value.place().toString());
    methods.add(
        owner,
        value,
        view -> new Writer(view, value, target).write(),
        method -> {
          call.put("call", method.member());
          call.put("with", method.with().stream().map(ValueLowering::operand).toList());
          onUse.accept(method);
        });
    return call;
  }

  private static Object operand(String name) {
    return name.equals(MEMBER_INDEX)
        ? JsonMaps.object("bankIndex", true)
        : JsonMaps.object("parameter", name);
  }

  private static @Nullable Object direct(Specialisation owner, Syntax.Value value, Target target) {
    JavaType type = target.type.apply(owner);
    if (value instanceof Syntax.Name name) {
      Writer writer = new Writer(owner, value, target);
      String operand = writer.operandFor(name);
      return writer.typeOf(operand).equals(type) ? operand(operand) : null;
    }
    if (value instanceof Syntax.Time time) {
      return type.equals(JavaType.TIME)
          ? JsonMaps.object("time", Ticks.formatValue(time.ticks()))
          : null;
    }
    if (!(value instanceof Syntax.Literal literal)) {
      return null;
    }
    String text = literal.text();
    if (type.equals(JavaType.TIME)) {
      if (!text.equals("0")) {
        throw value.place().error("a time is 0, or a whole number and a unit, such as 250 ms");
      }
      return JsonMaps.object("time", "0 s");
    }
    if (type.equals(JavaType.STRING)) {
      return text.startsWith("\"") && !text.contains("\\")
          ? text.substring(1, text.length() - 1)
          : null;
    }
    if (type.is("boolean")) {
      return (text.equals("true") || text.equals("false")) ? Boolean.valueOf(text) : null;
    }
    boolean isFloating = type.is("double") || type.is("float");
    if (isFloating && (DECIMAL.matcher(text).matches() || INTEGER.matcher(text).matches())) {
      return Double.valueOf(text);
    }
    if (INTEGER.matcher(text).matches()) {
      BigInteger number = new BigInteger(text);
      return number.bitLength() < (type.is("long") ? Long.SIZE : type.is("int") ? Integer.SIZE : 0)
          ? number
          : null;
    }
    return null;
  }

  /** Writes the Java that computes one value. */
  private static final class Writer {
    private final Specialisation owner;
    private final Syntax.Value value;
    private final Target target;
    private final JavaSourceBuilder source;
    private final Set<String> extremes = new TreeSet<>();

    Writer(Specialisation owner, Syntax.Value value, Target target) {
      this.owner = owner;
      this.value = value;
      this.target = target;
      this.source = new JavaSourceBuilder(owner.name() + "_" + target.label, value.place());
    }

    private boolean isVisible(String name) {
      return owner.parameters().containsKey(name)
          && (target.defaultOf == null
              || owner.parameters().keySet().stream()
                  .takeWhile(it -> !it.equals(target.defaultOf))
                  .anyMatch(name::equals));
    }

    /** As in Lingua Franca, a bare {@code bank_index} is the parent's if the parent declares it. */
    String operandFor(Syntax.Name name) {
      Specialisation.Part part = owner.named.get(name.text());
      boolean isDeclared =
          part != null && part.member() instanceof Syntax.Parameter it && !it.isImplicit();
      if (isMemberIndex(name.text()) && !isDeclared) {
        return MEMBER_INDEX;
      }
      if (!isVisible(name.text())) {

        String which = target.defaultOf == null ? "" : " before " + target.defaultOf;
        throw name.place()
            .error(
                owner.name()
                    + " has no parameter "
                    + SyntaxErrors.abbreviate(name.text())
                    + which
                    + ": other Java goes between {= and =}");
      }
      return name.text();
    }

    private boolean isMemberIndex(String word) {
      return target.isForBank && word.equals(ReactorSyntaxReader.BANK_INDEX);
    }

    JavaType typeOf(String operand) {
      return operand.equals(MEMBER_INDEX)
          ? JavaType.INT
          : requireNonNull(owner.parameters().get(operand)).type();
    }

    GeneratedMethod write() {
      Map<String, String> operands = new LinkedHashMap<>();
      findOperands(value, operands);
      String parameters = GeneratedMethod.parameters(operands.size(), value.place());
      source.line(
          "public static java.lang.Object %s(%s) throws java.lang.Exception { return new %s().$value(%s); }",
          GeneratedMethod.METHOD,
          parameters,
          source.self,
          GeneratedMethod.arguments(operands.size()));
      source.line("private java.lang.Object $value(%s) throws java.lang.Exception {", parameters);
      extremes.forEach(
          word ->
              source.line(
                  "final java.time.Duration %s = %s;", word, extreme(word, owner).orElseThrow()));
      int index = 0;
      for (Map.Entry<String, String> operand : operands.entrySet()) {
        JavaType type = typeOf(operand.getValue());
        source.line(
            "final %s %s = (%s) $%d;",
            type.source(), operand.getKey(), type.boxed().source(), index++);
      }
      JavaType type = target.type.apply(owner);
      source.line("%s $result =", type.source());
      write(value, type);
      source.line("; return $result; }");
      GeneratedClass unit =
          source.finish(owner.definition.namespace, owner.variables(), "java.lang.Object");
      return new GeneratedMethod(unit, List.copyOf(operands.values()));
    }

    private void findOperands(Syntax.Value part, Map<String, String> operands) {
      if (resolved(part, owner) instanceof Syntax.Name name) {
        operands.put(name.text(), operandFor(name));
      } else if (part instanceof Syntax.Items items) {
        items.items().forEach(item -> findOperands(item, operands));
      } else if (part instanceof Syntax.Java java) {
        for (String word : JavaText.words(java.text())) {
          if (isMemberIndex(word) || isVisible(word)) {
            operands.put(word, isMemberIndex(word) ? MEMBER_INDEX : word);
          } else if (extreme(word, owner).isPresent()) {
            extremes.add(word);
          } else if (owner.named.containsKey(word)) {
            source.hint(
                word,
                "a value can use only parameters, and a default only those before it; "
                    + word
                    + " is none of them");
          }
        }
      }
    }

    private void write(Syntax.Value part, JavaType type) {
      if (part instanceof Syntax.Items items) {
        writeItems(items, type);
      } else if (resolved(part, owner) instanceof Syntax.Time time) {
        source
            .copy(new SourceText("", time.place()))
            .line("java.time.Duration.ofNanos(%dL)", time.ticks());
      } else if (part instanceof Syntax.Name name) {
        source.copy(new SourceText(name.text(), name.place()));
      } else if (part instanceof Syntax.Java java) {
        source.copy(new SourceText(java.text(), java.place()), owner.bindings);
      } else {
        String text = ((Syntax.Literal) part).text();
        if (text.equals("0") && type.equals(JavaType.TIME)) {
          write(new Syntax.Time(0, part.place()), type);
        } else {
          source.copy(new SourceText(text + suffixFor(text, type.boxed()), part.place()));
        }
      }
    }

    /** The suffix that gives a number in a .lf file the type that is expected of it. */
    private static String suffixFor(String number, JavaType boxed) {
      boolean isWhole = INTEGER.matcher(number.replace("_", "")).matches();
      if (!isWhole && !number.matches("[-+.0-9_eE]+")) {
        return "";
      }
      return boxed.is("java.lang.Float")
          ? "f"
          : boxed.is("java.lang.Double") ? "d" : isWhole && boxed.is("java.lang.Long") ? "L" : "";
    }

    private void writeItems(Syntax.Items items, JavaType type) {
      boolean isArray = type.dimensions() > 0;
      JavaType element =
          isArray
              ? type.withDimensions(type.dimensions() - 1)
              : type.arguments().size() == 1 ? type.arguments().get(0) : null;
      if (element == null) {
        throw items
            .place()
            .error("a list of values suits an array, a List or a Set, but not " + type);
      }
      String container = type.is("java.util.Set") ? "LinkedHashSet" : "ArrayList";
      source.copy(new SourceText("", items.place()));
      if (isArray) {
        source.line("new %s {", type.source());
      } else {
        source.line("new java.util.%s<>(java.util.Arrays.<%s>asList(", container, element.source());
      }
      String separator = "";
      for (Syntax.Value item : items.items()) {
        source.line(separator);
        write(item, element);
        separator = ",";
      }
      source.line(isArray ? "}" : "))");
    }
  }
}
