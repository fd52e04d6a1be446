package dev.thunkgraph.reactors.runtime;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.code.Fingerprint;
import dev.thunkgraph.reactors.Body;
import dev.thunkgraph.reactors.Reaction;
import dev.thunkgraph.reactors.ReactorClass;
import dev.thunkgraph.reactors.Tag;
import dev.thunkgraph.reactors.model.ClassModel;
import dev.thunkgraph.reactors.plan.LayoutChecker;
import dev.thunkgraph.reactors.plan.Member;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What the runtime needs of a checked program: its layouts, and a way to call the user's code.
 * {@code Program} implements it, since only the API package can make the contexts that bodies take.
 */
public interface ExecutableProgram {
  LayoutChecker layouts();

  /** The main reactor. */
  Member root();

  /** The values of the main reactor's parameters. */
  Object[] parameters();

  ClassModel modelOf(ReactorClass type);

  /** The hash of a class's declarations and code, and of the classes that it names. */
  Hash hashOf(ClassModel type);

  /** Looks up a Java class by name, in the class loaders that the program's code comes from. */
  Function<String, Optional<Class<?>>> classFinder();

  /** The class loaders of the bodies that were compiled from {@code .lf} files. */
  List<ClassLoader> generatedLoaders();

  /**
   * The static and captured state that has changed since the classes were hashed: for the name of
   * each part, its digest now. A class with a version has no such parts.
   */
  Map<String, String> changedState();

  /** Whether the body of any reaction is an operator. */
  boolean appliesOperators();

  boolean hasDeadlines();

  /** Runs the handler of a watchdog that expires at a tag, and returns what that asks for. */
  List<Object> handle(DefinedInstance instance, Reaction<?> handler, Tag expiry) throws Exception;

  List<ClassModel> classes();

  /**
   * A hash of a reaction's code and of its class's declarations, which holds while {@code code} is
   * current.
   */
  record ReactionIdentity(Hash hash, Fingerprint code) {}

  /** Whether all reactions of a class are declared pure. */
  boolean isPure(ClassModel type);

  /**
   * For each reaction of a class, its identity; or null unless all that it does follows from what
   * its context tells it, and goes through that.
   */
  List<@Nullable ReactionIdentity> identitiesOf(ClassModel type);

  /** The parts of a class's own hash, by name; empty unless they are cheap to get. */
  Optional<SortedMap<String, Hash>> partsOf(ClassModel type);

  /**
   * Runs the body or the deadline handler of a reaction. A {@code step} is told of all that it
   * does.
   */
  void react(
      DefinedInstance instance, Reaction<?> reaction, Body<?> body, @Nullable RunningStep step)
      throws Exception;

  /** Runs the body or the deadline handler of a mutation, and applies or refuses its edits. */
  void mutate(
      DefinedInstance instance, Reaction<?> mutation, Body<?> body, @Nullable RunningStep step)
      throws Exception;
}
