package dev.thunkgraph.reactors.lf.syntax;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The records of the abstract syntax tree of a {@code .lf} file. No name in it has been resolved.
 */
public final class Syntax {
  private Syntax() {}

  /**
   * A file.
   *
   * @param settings what its target properties come to, as members of the JSON form of a program
   * @param notes one line for each thing in it that is ignored
   */
  public record File(
      Map<String, Object> settings,
      List<String> notes,
      List<Import> imports,
      List<SourceText> preambles,
      List<Reactor> reactors) {}

  public record Import(SourceText path, List<Alias> aliases) {}

  public record Alias(SourceText original, SourceText local) {}

  /**
   * A reactor class.
   *
   * @param members its parameters and then the rest, those of modes included, in their order
   * @param types every type that is written in it
   */
  public record Reactor(
      SourceText name,
      boolean isMain,
      List<String> variables,
      List<Use> bases,
      List<SourceText> preambles,
      List<Entry> members,
      List<SourceText> types,
      @Nullable String version,
      @Nullable Native implementation) {}

  /** {@code factory} is a Java expression that makes the {@code Reactor} of an instance. */
  public record Native(SourceText factory, boolean isPure) {}

  /** A reactor class where it is instantiated, extended or created. */
  public record Use(SourceText name, List<SourceText> typeArguments) {}

  public record Entry(Member member, @Nullable String mode) {}

  public sealed interface Member {}

  public sealed interface Named extends Member {
    SourceText name();
  }

  /**
   * A parameter of a reactor or a method.
   *
   * @param isImplicit whether it is {@code bank_index}, used without being declared
   */
  public record Parameter(
      SourceText name, SourceText type, @Nullable Value byDefault, boolean isImplicit)
      implements Named {}

  /**
   * A port.
   *
   * @param dependsOn the inputs of an output of a native class; null stands for all of them
   */
  public record Port(
      SourceText name,
      SourceText type,
      boolean isInput,
      boolean isMutable,
      @Nullable Value width,
      @Nullable List<SourceText> dependsOn)
      implements Named {}

  public record State(SourceText name, SourceText type, @Nullable Value initial, boolean resets)
      implements Named {}

  /** Its times are the offset and the period, as far as they are given. */
  public record Timer(SourceText name, List<Value> times) implements Named {}

  /** Its times are the delay and the spacing, as far as they are given. */
  public record Action(
      SourceText name,
      SourceText type,
      boolean isPhysical,
      List<Value> times,
      @Nullable String policy)
      implements Named {}

  /** Its handler has no triggers or sources. */
  public record Watchdog(SourceText name, Value timeout, Reaction handler) implements Named {}

  public record Child(SourceText name, Use type, @Nullable Value width, List<Argument> arguments)
      implements Named {}

  public record Argument(SourceText name, Value value) {}

  public record Mode(SourceText name, boolean isInitial) implements Named {}

  public record Method(
      SourceText name, List<Parameter> parameters, SourceText result, SourceText body)
      implements Named {}

  public record Connection(
      SourcePosition place,
      List<Reference> from,
      List<Reference> to,
      boolean repeats,
      boolean isPhysical,
      @Nullable Value delay)
      implements Member {}

  /**
   * A reaction or a mutation.
   *
   * @param label its name, or else its kind and its number in its class, as in {@code reaction2}
   */
  public record Reaction(
      SourceText label,
      boolean isMutation,
      boolean isPure,
      List<Reference> triggers,
      List<Reference> sources,
      List<Reference> effects,
      SourceText body,
      @Nullable Deadline deadline)
      implements Member {}

  public record Deadline(Value within, SourceText handler) {}

  /**
   * A name, or {@code child.port}.
   *
   * @param wrapper {@code interleaved}, {@code reset} or {@code history}, if it stands in one
   */
  public record Reference(
      SourceText name,
      @Nullable SourceText port,
      @Nullable String wrapper,
      List<SourceText> typeArguments) {
    @Override
    public String toString() {
      return port == null ? name.text() : name + "." + port;
    }
  }

  public sealed interface Value {
    SourcePosition place();
  }

  /** A number, string, character or boolean, spelt as in Java. */
  public record Literal(String text, SourcePosition place) implements Value {}

  public record Time(long ticks, SourcePosition place) implements Value {
    /**
     * Whether a word is {@code forever} or {@code never}, which are times unless they are declared
     * as something else.
     */
    public static boolean isExtreme(String word) {
      return word.equals("forever") || word.equals("never");
    }
  }

  /** The name of a parameter. */
  public record Name(String text, SourcePosition place) implements Value {}

  public record Java(String text, SourcePosition place) implements Value {}

  public record Items(List<Value> items, SourcePosition place) implements Value {}
}
