package dev.thunkgraph.reactors.lf.lower;

import static dev.thunkgraph.reactors.lf.javac.JavaSourceBuilder.API;
import static dev.thunkgraph.reactors.lf.javac.JavaSourceBuilder.BODY;

import dev.thunkgraph.reactors.lf.javac.JavaSourceBuilder;
import dev.thunkgraph.reactors.lf.javac.JavaType;
import dev.thunkgraph.reactors.lf.resolve.ReactorType;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/**
 * Generates the Java handles that only a mutation's body has: for ports to connect, for children,
 * and for classes to instantiate.
 */
final class HandleWriter {
  private final FrameWriter frame;
  private final JavaSourceBuilder source;
  private final Set<String> words;
  private final IdentityHashMap<ReactorType, String> handles = new IdentityHashMap<>();

  HandleWriter(FrameWriter frame, Set<String> words) {
    this.frame = frame;
    this.source = frame.source;
    this.words = words;
  }

  private static String terminalOf(JavaType type) {
    return BODY + "Terminal<" + type.boxed().source() + ">";
  }

  void terminal(String name, JavaType type) {
    frame.constant(
        terminalOf(type),
        name,
        "new " + BODY + "Terminal(" + frame.declaration(name, "Port") + ")");
  }

  void child(String name, ReactorType type, boolean isBank) {
    String handle = handleOf(type);
    String child = frame.declaration(name, "Child");
    if (!isBank) {
      frame.constant(handle, name, "new " + handle + "(" + child + ")");
      return;
    }
    String bank = "Bank$" + name;
    source.line(
        "final class %s extends %s { final %sMutation $c; final int $width;", bank, handle, API);
    source.line(
        "%s(%sMutation c, %2$sChild bank) { super(bank); $c = c; $width = c.width(bank); }",
        bank, API);
    source.line(
        "int width() { return $width; } %s get(int i) { return new %1$s($member($c, i)); } }",
        handle);
    frame.constant(bank, name, "new " + bank + "($c, " + child + ")");
  }

  /**
   * Declares the handle of a class. It has a {@code create} overload for each prefix of the
   * parameters that includes all required ones.
   */
  void creator(String name, ReactorType type) {
    String handle = handleOf(type);
    String creator = "Class$" + name;
    source.line("final class %s extends %sCreator<%s> {", creator, BODY, handle);
    source.line("%s(%sMutation c, %2$sReactorClass type) { super(c, type); }", creator, API);
    source.line("protected %s $handle(%sChild child) { return new %1$s(child); }", handle, API);
    StringBuilder parameters = new StringBuilder("java.lang.String $name");
    StringBuilder arguments = new StringBuilder("$name");
    List<String> overloads = new ArrayList<>();
    Runnable addOverload =
        () ->
            overloads.add(
                handle + " create(" + parameters + ") { return $create(" + arguments + "); }");
    addOverload.run();
    type.parameters()
        .forEach(
            (parameter, it) -> {
              if (it.isRequired()) {
                overloads.clear();
              }
              parameters.append(", ").append(it.type().source()).append(' ').append(parameter);
              arguments.append(", \"").append(parameter).append("\", ").append(parameter);
              addOverload.run();
            });
    source.line("%s }", String.join("\n", overloads));
    frame.constant(
        creator, name, "new " + creator + "($c, " + frame.declaration(name, "ReactorClass") + ")");
  }

  private String handleOf(ReactorType type) {
    String known = handles.get(type);
    if (known != null) {
      return known;
    }
    String handle = "Child$" + handles.size();
    handles.put(type, handle);
    source.line(
        "class %s extends %sHandle { %1$s(%sChild child) { super(child); }", handle, BODY, API);
    type.ports()
        .forEach(
            (name, port) -> {
              if (words.contains(name)) {
                source.line("final %s %s = $port(\"%2$s\");", terminalOf(port.type()), name);
              }
            });
    source.line("}");
    return handle;
  }
}
