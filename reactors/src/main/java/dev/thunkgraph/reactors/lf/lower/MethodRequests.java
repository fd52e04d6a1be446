package dev.thunkgraph.reactors.lf.lower;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.reactors.ProgramException;
import dev.thunkgraph.reactors.lf.javac.BodyCompiler;
import dev.thunkgraph.reactors.lf.javac.CompileErrors;
import dev.thunkgraph.reactors.lf.javac.GeneratedClass;
import dev.thunkgraph.reactors.lf.javac.JavaToolchain;
import dev.thunkgraph.reactors.lf.resolve.Specialisation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Collects the {@link GeneratedMethod}s that lowering needs, and compiles each distinct one once. A
 * method of a generic class is first compiled with type variables, so that it can serve all
 * specialisations. If that fails, it is generated again for each.
 */
final class MethodRequests {
  private static final class Request {
    final Specialisation owner;
    final Function<Specialisation, GeneratedMethod> writer;
    final @Nullable Consumer<GeneratedMethod> user;
    GeneratedMethod method;
    boolean isGeneral;

    Request(
        Specialisation owner,
        Function<Specialisation, GeneratedMethod> writer,
        @Nullable Consumer<GeneratedMethod> user,
        GeneratedMethod method) {
      this.owner = owner;
      this.writer = writer;
      this.user = user;
      this.method = method;
    }
  }

  private final List<Request> requests = new ArrayList<>();
  private final Map<Specialisation, IdentityHashMap<Object, GeneratedMethod>> written =
      new HashMap<>();
  private final Set<String> distinct = new HashSet<>();
  private int uses;

  /**
   * Requests a method.
   *
   * @param syntax the syntax node that it is generated from, which is compared by identity
   * @param user receives the method once it has compiled; null if it is only to be checked
   */
  void add(
      Specialisation owner,
      Object syntax,
      Function<Specialisation, GeneratedMethod> writer,
      @Nullable Consumer<GeneratedMethod> user) {
    Specialisation view = owner.generalised();
    GeneratedMethod method;
    try {
      method = write(view, syntax, writer);
    } catch (ProgramException e) {
      // It may name a specialisation in an object, which does not exist for a type variable.
      view = owner;
      method = write(owner, syntax, writer);
    }
    Request request = new Request(owner, writer, user, method);
    request.isGeneral = view != owner;
    requests.add(request);
  }

  private GeneratedMethod write(
      Specialisation view, Object syntax, Function<Specialisation, GeneratedMethod> writer) {
    return written
        .computeIfAbsent(view, unused -> new IdentityHashMap<>())
        .computeIfAbsent(syntax, unused -> writer.apply(view));
  }

  void compile(JavaToolchain toolchain) {
    Map<String, BodyCompiler.Result> results =
        toolchain.compile(requests.stream().map(it -> it.method.unit()).toList());
    List<GeneratedClass> exact = new ArrayList<>();
    for (Request request : requests) {
      if (request.isGeneral
          && !requireNonNull(results.get(request.method.unit().name)).problems().isEmpty()) {
        request.method = request.writer.apply(request.owner);
        exact.add(request.method.unit());
      }
    }
    results.putAll(toolchain.compile(exact));
    CompileErrors problems = new CompileErrors();
    for (Request request : requests) {
      GeneratedClass unit = request.method.unit();
      BodyCompiler.Result result = requireNonNull(results.get(unit.name));
      problems.add(
          unit,
          result.problems(),
          request.owner.arguments.isEmpty() ? "" : " (in " + request.owner.title() + ")");
      if (request.user != null) {
        uses++;
        request.user.accept(request.method);
        if (distinct.add(unit.name)) {
          toolchain.keep(unit, result.classes());
        }
      }
    }
    problems.check();
  }

  /** How many methods the classes use in all, with repeats. */
  int uses() {
    return uses;
  }

  int distinct() {
    return distinct.size();
  }
}
