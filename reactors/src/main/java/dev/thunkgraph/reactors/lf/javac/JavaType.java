package dev.thunkgraph.reactors.lf.javac;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A Java type with every name in it looked up, so that it means the same in any file.
 *
 * @param name as Java source has it: qualified, a primitive, a type variable, {@code ?}, or {@code
 *     ? extends} or {@code ? super} with one argument
 * @param binary the name of its class at run time; empty for a variable or a wildcard
 */
public record JavaType(String name, String binary, List<JavaType> arguments, int dimensions) {
  private static final Map<String, String> BOXES =
      Map.of(
          "void",
          "Boolean",
          "boolean",
          "Boolean",
          "byte",
          "Byte",
          "short",
          "Short",
          "char",
          "Character",
          "int",
          "Integer",
          "long",
          "Long",
          "float",
          "Float",
          "double",
          "Double");

  public static final JavaType INT = plain("int");
  public static final JavaType STRING = plain("java.lang.String");
  public static final JavaType TIME = plain("java.time.Duration");

  /** A primitive, or a class that is neither generic nor nested. */
  public static JavaType plain(String name) {
    return new JavaType(name, name, List.of(), 0);
  }

  public static JavaType variable(String name) {
    return new JavaType(name, "", List.of(), 0);
  }

  /** The type, if it takes no compiler to know what the text means. */
  public static @Nullable JavaType wellKnown(String text) {
    return switch (text) {
      case "time" -> TIME;
      case "String" -> STRING;
      default -> BOXES.containsKey(text) ? plain(text) : null;
    };
  }

  public boolean is(String plainName) {
    return dimensions == 0 && name.equals(plainName);
  }

  public boolean isVoid() {
    return is("void");
  }

  /** Whether it is a primitive type or {@code void}. */
  public boolean isPrimitive() {
    return dimensions == 0 && BOXES.containsKey(name);
  }

  boolean isWildcard() {
    return name.startsWith("?");
  }

  /** The class of its values. Those of {@code void} are all {@code true}. */
  public JavaType boxed() {
    return isPrimitive() ? plain("java.lang." + BOXES.get(name)) : this;
  }

  public JavaType withDimensions(int count) {
    return new JavaType(name, binary, arguments, count);
  }

  /** With each variable replaced. A primitive is boxed where Java needs a class. */
  public JavaType substitute(Map<String, JavaType> bindings) {
    JavaType bound = binary.isEmpty() ? bindings.get(name) : null;
    if (bound != null) {
      return (bound.isVoid() && dimensions > 0 ? bound.boxed() : bound)
          .withDimensions(bound.dimensions + dimensions);
    }
    return new JavaType(
        name,
        binary,
        arguments.stream().map(it -> it.substitute(bindings).boxed()).toList(),
        dimensions);
  }

  /** How many names and array dimensions it has. */
  public int size() {
    return 1 + dimensions + arguments.stream().mapToInt(JavaType::size).sum();
  }

  /** Its erasure, as the JSON form of a program names it. */
  public String erased() {
    return binary + "[]".repeat(dimensions);
  }

  public String source() {
    return spell(JavaType::name);
  }

  /** Its name for messages, without packages. */
  @Override
  public String toString() {
    return spell(
        type ->
            type.name.equals(TIME.name)
                ? "time"
                : type.name.substring(type.name.lastIndexOf('.') + 1));
  }

  private String spell(Function<JavaType, String> naming) {
    String inner = arguments.stream().map(it -> it.spell(naming)).collect(joining(", "));
    String rest = arguments.isEmpty() ? "" : isWildcard() ? " " + inner : "<" + inner + ">";
    return naming.apply(this) + rest + "[]".repeat(dimensions);
  }
}
