package dev.thunkgraph.reactors.lf.lower;

import static dev.thunkgraph.reactors.lf.javac.JavaSourceBuilder.BODY;
import static java.util.Objects.requireNonNull;

import dev.thunkgraph.reactors.lf.javac.AccessorClass;
import dev.thunkgraph.reactors.lf.javac.JavaScope;
import dev.thunkgraph.reactors.lf.javac.JavaSourceBuilder;
import dev.thunkgraph.reactors.lf.javac.JavaType;
import dev.thunkgraph.reactors.lf.resolve.ReactionUses;
import dev.thunkgraph.reactors.lf.resolve.ReactorType;
import dev.thunkgraph.reactors.lf.resolve.Specialisation;
import dev.thunkgraph.reactors.lf.syntax.JavaText;
import dev.thunkgraph.reactors.lf.syntax.ReactorSyntaxReader;
import dev.thunkgraph.reactors.lf.syntax.SourcePosition;
import dev.thunkgraph.reactors.lf.syntax.SourceText;
import dev.thunkgraph.reactors.lf.syntax.Syntax;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Generates the Java class for the body of a reaction or a mutation. Only what the body mentions
 * gets into the text, so specialisations that differ in nothing else share one class, and an edit
 * of other members leaves it unchanged.
 */
final class BodyWriter {
  private final Specialisation owner;
  private final ReactionUses uses;
  private final boolean isMutation;
  private final Predicate<Specialisation.Part> isVisible;
  private final JavaSourceBuilder source;
  private final FrameWriter frame;
  private final Set<String> words = new LinkedHashSet<>();
  private final List<Specialisation.Part> methods = new ArrayList<>();

  private BodyWriter(
      Specialisation owner,
      ReactionUses uses,
      boolean isMutation,
      Predicate<Specialisation.Part> isVisible,
      JavaSourceBuilder source) {
    this.owner = owner;
    this.uses = uses;
    this.isMutation = isMutation;
    this.isVisible = isVisible;
    this.source = source;
    this.frame = new FrameWriter(source, isMutation);
  }

  /** The body of a reaction, or the handler of its deadline. */
  static GeneratedMethod reaction(
      Specialisation owner,
      Syntax.Reaction reaction,
      @Nullable String mode,
      SourceText body,
      String label) {
    JavaSourceBuilder source = new JavaSourceBuilder(owner.name() + "_" + label, body.place());
    Predicate<Specialisation.Part> isVisible =
        part -> part.mode() == null || part.mode().equals(mode);
    return new BodyWriter(
            owner, new ReactionUses(owner, reaction), reaction.isMutation(), isVisible, source)
        .write(body, JavaText.words(body.text()));
  }

  /** A class with all the methods of a reactor, so that unused ones are checked too. */
  static GeneratedMethod methods(Specialisation owner) {
    SourcePosition place = owner.definition.syntax.name().place();
    JavaSourceBuilder source = new JavaSourceBuilder(owner.name() + "_methods", place);
    return new BodyWriter(owner, new ReactionUses(owner), false, part -> true, source)
        .write(new SourceText("", place), owner.methods.keySet());
  }

  private GeneratedMethod write(SourceText body, Set<String> mentioned) {
    gather(mentioned);
    HandleWriter handles = new HandleWriter(frame, words);
    for (String word : words) {
      declare(word, handles);
    }
    source.hint(
        ".set",
        "this port cannot be set here: that takes a reaction with the port among its effects, after '->'");
    source.hint(
        ".schedule", "this action cannot be scheduled here: add it to the effects, after '->'");
    frame.writeEntry(body.place());
    JavaScope namespace = owner.definition.namespace;
    for (Specialisation.Part method : methods) {
      writeMethod((Syntax.Method) method.member(), method.owner());
      namespace = namespace.then(method.owner().definition.namespace);
    }
    source
        .line("private void $body() throws java.lang.Exception {")
        .copy(body, owner.bindings)
        .line("}");
    return frame.finish(namespace, owner.variables());
  }

  /**
   * Collects the words that the body uses, and transitively the methods that they name and the
   * words of those.
   */
  private void gather(Set<String> mentioned) {
    for (Queue<String> pending = new ArrayDeque<>(mentioned); !pending.isEmpty(); ) {
      String word = pending.remove();
      for (Specialisation.Part method :
          words.add(word)
              ? owner.methods.getOrDefault(word, List.of())
              : List.<Specialisation.Part>of()) {
        methods.add(method);
        pending.addAll(JavaText.words(((Syntax.Method) method.member()).body().text()));
      }
    }
  }

  private void writeMethod(Syntax.Method method, Specialisation in) {
    source.line("%s", in.typeOf(method.result()).source()).copy(method.name()).line("(");
    String separator = "";
    for (Syntax.Parameter parameter : method.parameters()) {
      source
          .line("%s%s", separator, in.valueType(parameter.type()).source())
          .copy(parameter.name());
      separator = ", ";
    }
    source.line(") {").copy(method.body(), in.bindings).line("}");
  }

  private void declare(String name, HandleWriter handles) {
    Specialisation.Part part = owner.named.get(name);
    ReactorType created = uses.creates.get(name);
    if (created != null) {
      handles.creator(name, created);
    } else if (part == null) {
      declareBuiltIn(name);
    } else if (!isVisible.test(part)) {
      source.hint(
          name, name + " belongs to the mode " + part.mode() + ", and cannot be used outside it");
    } else if (part.member() instanceof Syntax.Parameter it) {
      JavaType type = part.owner().valueType(it.type());
      frame.constant(
          type.source(),
          name,
          "(" + type.boxed().source() + ") $c.get(" + frame.declaration(name, "Parameter") + ")");
    } else if (part.member() instanceof Syntax.State it) {
      frame.state(part.owner().valueType(it.type()), name);
    } else if (part.member() instanceof Syntax.Child it && isMutation) {
      handles.child(name, part.owner().use(it.type()), it.width() != null);
    } else if (part.member() instanceof Syntax.Child it) {
      declareChild(name, part.owner().use(it.type()), it.width() != null);
    } else if (uses.transitions.containsKey(name)) {
      frame.constant(
          BODY + "Transition",
          name,
          "new " + BODY + "Transition($c, " + frame.declaration(name, "Mode") + ")");
    } else if (uses.has(name)) {
      declareUsed(name, part);
    } else if (part.member() instanceof Syntax.Port it && isMutation) {
      handles.terminal(name, part.owner().typeOf(it.type()));
    } else {
      source.hint(name, undeclared(name));
    }
  }

  private static String undeclared(String name) {
    return name
        + " can be used only in a reaction that has it among its triggers, sources or effects";
  }

  private void declareBuiltIn(String name) {
    if (name.equals(ReactorSyntaxReader.BANK_INDEX)) {
      frame.constant("int", name, "$c.bankIndex()");
    } else if (Syntax.Time.isExtreme(name)) {
      ValueLowering.extreme(name, owner)
          .ifPresent(value -> frame.constant(JavaType.TIME.source(), name, value));
    } else if (ReactionUses.isSignal(name) && uses.has(name)) {
      frame.constant(
          BODY + "Signal",
          name,
          "new " + BODY + "Signal($c, \"" + name.toUpperCase(Locale.ROOT) + "\")");
    } else if (ReactionUses.isSignal(name) || (isMutation && owner.definition.knowsClass(name))) {
      source.hint(name, undeclared(name));
    }
  }

  private void declareUsed(String name, Specialisation.Part part) {
    boolean isEffect = uses.effects.contains(name);
    if (part.member() instanceof Syntax.Action it) {
      JavaType type = part.owner().typeOf(it.type());
      AccessorClass accessor = AccessorClass.ofAction(type, isEffect);
      String value =
          "new "
              + accessor.name()
              + "($c, "
              + frame.declaration(name, "Action")
              + ", "
              + (isEffect && it.isPhysical())
              + ")";
      frame.constant(accessor.applied(type), name, value);
    } else if (part.member() instanceof Syntax.Watchdog && isEffect) {
      frame.constant(
          BODY + "WatchdogHandle",
          name,
          "new " + BODY + "WatchdogHandle($c, " + frame.declaration(name, "Action") + ")");
    } else if (part.member() instanceof Syntax.Timer || part.member() instanceof Syntax.Watchdog) {
      frame.constant(
          BODY + "Signal",
          name,
          "new "
              + BODY
              + "Signal($c, "
              + frame.declaration(name, part.member() instanceof Syntax.Timer ? "Timer" : "Action")
              + ")");
    } else {
      Field port = port(name, requireNonNull(owner.ports().get(name)), false);
      frame.constant(port.type, name, port.value);
    }
  }

  private record Field(String type, String value) {}

  /** The field for a port. Within a bank, {@code $i} is the member's index. */
  private Field port(String name, ReactorType.Port port, boolean isInBank) {
    AccessorClass accessor = AccessorClass.ofPort(port.type(), uses.effects.contains(name));
    String type = accessor.applied(port.type());
    String channel = isInBank && !port.isMultiport() ? "$i" : "-1";
    String value =
        "new " + accessor.name() + "($c, " + frame.declaration(name, "Port") + ", " + channel + ")";
    if (isMutable(name) && !port.type().isPrimitive()) {
      value = BODY + "Channel.$mutable(" + value + ")";
    }
    return port.isMultiport()
        ? new Field(
            BODY + "Multiport<" + port.type().boxed().source() + ", " + type + ">",
            "new " + BODY + "Multiport(" + value + (isInBank ? ", $i)" : ")"))
        : new Field(type, value);
  }

  private boolean isMutable(String name) {
    Specialisation.Part part = owner.named.get(name);
    return part != null && part.member() instanceof Syntax.Port port && port.isMutable();
  }

  private void declareChild(String child, ReactorType type, boolean isBank) {
    Map<String, Field> fields = new LinkedHashMap<>();
    for (String name : words) {
      ReactorType.Port port = type.ports().get(name);
      if (port != null && uses.has(child + "." + name)) {
        fields.put(name, port(child + "." + name, port, isBank));
      } else if (port != null) {
        source.hint("." + name, undeclared("a child's port " + name));
      }
    }
    String member = "Child$" + child;
    source.line("final class %s {", member);
    fields.forEach((name, field) -> source.line("final %s %s;", field.type, name));
    source.line("%s(%s $c, %s $b, int $i) {", member, frame.context(), source.self);
    fields.forEach((name, field) -> source.line("this.%s = %s;", name, field.value));
    source.line("} }");
    if (isBank) {
      String bank = BODY + "Bank<" + member + ">";
      String method =
          "protected " + member + " $member(int $i) { return new " + member + "($c, $b, $i); }";
      frame.constant(
          bank,
          child,
          "new " + bank + "($c, " + frame.declaration(child, "Child") + ") { " + method + " }");
    } else {
      frame.constant(member, child, "new " + member + "($c, $b, 0)");
    }
  }
}
