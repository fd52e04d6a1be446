package dev.thunkgraph.reactors.lf.javac;

import static dev.thunkgraph.reactors.lf.javac.JavaSourceBuilder.API;
import static dev.thunkgraph.reactors.lf.javac.JavaSourceBuilder.BODY;

import dev.thunkgraph.reactors.lf.syntax.JavaText;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A generated class through which a body reads or writes a port or an action, such as {@code
 * Input$int}. There is one for each primitive type, and a generic one for all other types. Its
 * source follows from its name, so it is compiled with each body that mentions it, and linked once.
 *
 * @param primitive empty for the generic class
 */
public record AccessorClass(String kind, String primitive) {
  private static final Pattern NAME =
      Pattern.compile(
          "(Input|Output|Trigger|Action)\\$(void|boolean|byte|short|char|int|long|float|double|)");

  /** For one channel of a port. */
  public static AccessorClass ofPort(JavaType type, boolean isWritten) {
    return of(isWritten ? "Output" : "Input", type);
  }

  public static AccessorClass ofAction(JavaType type, boolean isScheduled) {
    return of(isScheduled ? "Action" : "Trigger", type);
  }

  private static AccessorClass of(String kind, JavaType type) {
    return new AccessorClass(kind, type.isPrimitive() ? type.name() : "");
  }

  static boolean isAccessorName(String className) {
    return NAME.matcher(className).matches();
  }

  static List<AccessorClass> namedIn(String source) {
    List<AccessorClass> named = new ArrayList<>();
    for (String word : JavaText.words(source)) {
      Matcher parts = NAME.matcher(word);
      if (parts.matches()) {
        named.add(new AccessorClass(parts.group(1), parts.group(2)));
      }
    }
    return named;
  }

  public String name() {
    return kind + "$" + primitive;
  }

  /** Its type in Java source, for values of the given type. */
  public String applied(JavaType type) {
    return type.isPrimitive() ? name() : name() + "<" + type.source() + ">";
  }

  String source() {
    boolean isPort = kind.equals("Input") || kind.equals("Output");
    boolean isVoid = primitive.equals("void");
    String boxed = primitive.isEmpty() ? "$V" : JavaType.plain(primitive).boxed().source();
    String value = primitive.isEmpty() || isVoid ? boxed : primitive;
    List<String> lines = new ArrayList<>();
    lines.add("package " + JavaSourceBuilder.PACKAGE + ";");
    lines.add(
        "final class %s%s extends %s%s<%s> {"
            .formatted(
                name(),
                primitive.isEmpty() ? "<$V>" : "",
                BODY,
                isPort ? "Channel" : "Event",
                boxed));
    lines.add("public %s get() { return $get(); }".formatted(value));
    if (isPort) {
      lines.add("%s(%sContext c, %2$sPort p, int i) { super(c, p, i); }".formatted(name(), API));
      lines.add(
          "protected %s $at(%sPort p, int i) { return new %1$s($context, p, i); }"
              .formatted(name(), API));
    } else {
      lines.add(
          "%s(%sContext c, %2$sAction a, boolean b) { super(c, a, b); }".formatted(name(), API));
    }
    if (kind.equals("Output")) {
      lines.add("public void set(%s value) { $set(value); }".formatted(value));
      lines.add(isVoid ? "public void set() { $set(true); }" : "");
    } else if (kind.equals("Action")) {
      String schedule =
          "public void schedule(java.time.Duration delay%s) { $schedule(delay, %s); }";
      lines.add(schedule.formatted(", " + value + " value", "value"));
      lines.add(isVoid ? schedule.formatted("", "true") : "");
    }
    return String.join("\n", lines) + "}";
  }
}
