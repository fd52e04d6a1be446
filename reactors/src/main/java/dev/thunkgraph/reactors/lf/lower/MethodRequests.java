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
 * Compiles the Java that lowering asks for, each distinct piece once. A piece of a generic class is
 * first tried with type variables, so that it may serve all specialisations. Only if it needs to
 * know its types is it written out for each.
 */
final class MethodRequests {
  private static final class Request {
    final Specialisation owner;
    final Function<Specialisation, GeneratedMethod> writer;
    final @Nullable Consumer<GeneratedMethod> user;
    GeneratedMethod routine;
    boolean isGeneral;

    Request(
        Specialisation owner,
        Function<Specialisation, GeneratedMethod> writer,
        @Nullable Consumer<GeneratedMethod> user,
        GeneratedMethod routine) {
      this.owner = owner;
      this.writer = writer;
      this.user = user;
      this.routine = routine;
    }
  }

  private final List<Request> requests = new ArrayList<>();
  private final Map<Specialisation, IdentityHashMap<Object, GeneratedMethod>> written =
      new HashMap<>();
  private final Set<String> distinct = new HashSet<>();
  private int uses;

  /**
   * Asks for a piece.
   *
   * @param syntax the very object of the syntax that it is written for
   * @param user is given the piece that has compiled; null if it is only to be checked
   */
  void add(
      Specialisation owner,
      Object syntax,
      Function<Specialisation, GeneratedMethod> writer,
      @Nullable Consumer<GeneratedMethod> user) {
    Specialisation view = owner.generalised();
    GeneratedMethod routine;
    try {
      routine = write(view, syntax, writer);
    } catch (ProgramException e) {
      // It may name a specialisation in an object, which cannot be had with a variable.
      view = owner;
      routine = write(owner, syntax, writer);
    }
    Request request = new Request(owner, writer, user, routine);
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
        toolchain.compile(requests.stream().map(it -> it.routine.unit()).toList());
    List<GeneratedClass> exact = new ArrayList<>();
    for (Request request : requests) {
      if (request.isGeneral
          && !requireNonNull(results.get(request.routine.unit().name)).problems().isEmpty()) {
        request.routine = request.writer.apply(request.owner);
        exact.add(request.routine.unit());
      }
    }
    results.putAll(toolchain.compile(exact));
    CompileErrors problems = new CompileErrors();
    for (Request request : requests) {
      GeneratedClass unit = request.routine.unit();
      BodyCompiler.Result result = requireNonNull(results.get(unit.name));
      problems.add(
          unit,
          result.problems(),
          request.owner.arguments.isEmpty() ? "" : " (in " + request.owner.title() + ")");
      if (request.user != null) {
        uses++;
        request.user.accept(request.routine);
        if (distinct.add(unit.name)) {
          toolchain.keep(unit, result.classes());
        }
      }
    }
    problems.check();
  }

  /** How many pieces the classes have between them. */
  int uses() {
    return uses;
  }

  int distinct() {
    return distinct.size();
  }
}
