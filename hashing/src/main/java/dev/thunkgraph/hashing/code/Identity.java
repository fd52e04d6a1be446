package dev.thunkgraph.hashing.code;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.code.Target.Kind;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The identity of one function or class, in which the other {@link Code} that it refers to stands
 * only by position. Objects bring in code, and code reads more objects, so it is taken again until
 * it finds no new root.
 */
final class Identity {
  /** Stands for Thunkgraph's own classes. It changes when what they compute does. */
  private static final String FORMAT = "thunkgraph 1";

  final Parts parts = new Parts();

  private final Sum sum = new Sum().add(FORMAT);
  private final Numbering<Root> roots;
  private final Numbering<Callee> callees = new Numbering<>();
  private boolean settled = true;

  private Identity(Numbering<Root> roots) {
    this.roots = roots;
  }

  static Identity of(Code code) {
    try {
      return find(code);
    } catch (FingerprintException e) {
      throw new FingerprintException(
          "operator '"
              + code.name()
              + "' has no identity: "
              + e.getMessage()
              + ". To vouch for it yourself, pin it with version(\"1\")",
          e);
    }
  }

  private static Identity find(Code code) {
    Object body = code.body();
    SerializedLambda lambda = Lambdas.describe(body).orElse(null);
    Numbering<Root> roots = new Numbering<>();
    Optional<String> version = code.pinnedVersion();
    if (version.isPresent()) {
      Identity identity = new Identity(roots);
      identity.addNameAndOptions(code);
      identity.add("version", Sum.of(version.get()));
      identity.addCaptures(body, lambda, null);
      return identity;
    }
    roots.add(lambda == null ? Root.of(body.getClass()) : Root.of(body.getClass(), lambda));
    while (true) {
      int known = roots.items().size();
      Reach reach = Reach.of(roots.items());
      Identity identity = new Identity(roots);
      identity.addNameAndOptions(code);
      identity.addCaptures(body, lambda, reach);
      identity.addCode(reach);
      if (roots.items().size() == known) {
        Environment environment = Environment.current();
        identity.sum.add(environment.hash);
        identity.parts.addAll(environment.parts);
        return identity;
      }
    }
  }

  static Identity ofClass(Class<?> type) {
    Numbering<Root> roots = new Numbering<>();
    if (Origin.isFixed(type)) {
      Identity identity = new Identity(roots);
      identity.add("class " + type.getSimpleName(), Sum.of(type.getName()));
      return identity;
    }
    roots.add(Root.of(type));

    try {
      while (true) {
        int known = roots.items().size();
        Identity identity = new Identity(roots);
        identity.addCode(Reach.of(roots.items()));
        if (roots.items().size() == known) {
          return identity;
        }
      }
    } catch (FingerprintException e) {
      throw new FingerprintException(
          "the values of " + type.getName() + " have no identity: " + e.getMessage(), e);
    }
  }

  Optional<String> outsideSetup() {
    for (Root root : roots.items()) {
      Target method = root.target;
      if (method != null && method.kind == Kind.SETUP && !method.name.equals("<clinit>")) {
        return Optional.of(Names.member(method.type, method.name));
      }
    }
    return Optional.empty();
  }

  List<Callee> callees() {
    return callees.items();
  }

  boolean isSettled() {
    return settled;
  }

  /** May be called once. */
  Hash finish() {
    return sum.finish();
  }

  private void addNameAndOptions(Code code) {
    add("name", Sum.of(code.name()));
    if (!code.keyedOptions().isEmpty()) {
      add("options", Sum.of(code.keyedOptions()));
    }
  }

  private void addCaptures(Object body, @Nullable SerializedLambda lambda, @Nullable Reach reach) {
    if (lambda == null) {
      add("captured fields", Snapshot.ofBody(body, reach));
      return;
    }
    for (int i = 0; i < lambda.getCapturedArgCount(); i++) {
      String place = "captured " + i;
      add(place, Snapshot.ofCaptured(lambda.getCapturedArg(i), place, reach));
    }
  }

  private void addCode(Reach reach) {
    sum.add("code").add(reach.hash);
    parts.addAll(reach.parts);
    for (Field field : reach.statics) {
      Image image = reach.settledStatics.get(field);
      if (image == null) {
        image = Snapshot.ofStatic(field, reach);
        if (image.settled()) {
          reach.settledStatics.put(field, image);
        }
      }
      add("static " + Names.member(field.getDeclaringClass(), field.getName()), image);
    }
    for (String name : reach.settings) {
      settled = false;
      addSetting("property ", name, System.getProperty(name));
      addSetting("variable ", name, System.getenv(name));
    }
    if (isSetUpFromOutsideTheProgram()) {
      String command = System.getProperty("sun.java.command", "");
      add("program's arguments", Sum.of(command.substring(command.indexOf(' ') + 1)));
    }
  }

  private boolean isSetUpFromOutsideTheProgram() {
    for (Root root : roots.items()) {
      Target method = root.target;
      if (method != null
          && (method.kind == Kind.SETUP || method.kind == Kind.CALLER)
          && Users.takesOutsideInput(method)) {
        return true;
      }
    }
    return false;
  }

  private void addSetting(String kind, String name, @Nullable String value) {
    if (value != null) {
      add(kind + name, new Sum().add(kind).add(name).add(value).finish());
    }
  }

  private void add(String name, Hash hash) {
    sum.add("part").add(hash);
    parts.add(name, hash);
  }

  private void add(String name, Image image) {
    add(name, image.hash());
    settled &= image.settled();
    for (Object ref : image.refs()) {
      if (ref instanceof Callee callee) {
        sum.add("callee").add(callees.numberOf(callee));
      } else {
        sum.add("root").add(roots.numberOf((Root) ref));
      }
    }
  }
}
