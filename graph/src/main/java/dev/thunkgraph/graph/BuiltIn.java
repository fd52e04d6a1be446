package dev.thunkgraph.graph;

import dev.thunkgraph.graph.Operator.Kind;
import dev.thunkgraph.graph.Operator.Settings;
import dev.thunkgraph.graph.term.BuiltInBody;
import dev.thunkgraph.graph.term.Definition;
import dev.thunkgraph.graph.term.KnownOperators;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.hashing.access.PrivateAccess;
import dev.thunkgraph.hashing.encoding.ValueTypes;
import java.lang.reflect.Method;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;
import java.util.Optional;

/** The bodies of the operators behind {@link Thunk}'s combinators. */
enum BuiltIn implements BuiltInBody, Operator.Function1<Integer, Decider<?, ?>> {
  ALL,
  FIELD,
  FILE,
  FOLDER,
  IF_ELSE,
  ATTEMPT,
  QUORUM,
  ANY,
  AND,
  OR;

  private static final Settings AUXILIARY = new Settings(Optional.empty(), 0, 0, false, true, 0);

  static final ListOperator all = ALL.operator("all", Kind.FUNCTION);
  static final ListOperator field = FIELD.operator("field", Kind.FUNCTION);
  static final ListOperator file = FILE.operator("file", Kind.FUNCTION);
  static final ListOperator folder = FOLDER.operator("folder", Kind.FUNCTION);
  static final ListOperator ifElse = IF_ELSE.operator("ifElse", Kind.BRANCH);
  static final ListOperator attempt = ATTEMPT.operator("attempt", Kind.ATTEMPT);
  static final ListOperator quorum = QUORUM.operator("quorum", Kind.SHORT_CIRCUITING);
  static final ListOperator any = ANY.operator("any", Kind.SHORT_CIRCUITING);
  static final ListOperator and = AND.operator("and", Kind.SHORT_CIRCUITING);
  static final ListOperator or = OR.operator("or", Kind.SHORT_CIRCUITING);

  private ListOperator operator(String name, Kind kind) {
    // Change the version with any change to what a built-in operator gives.
    return KnownOperators.add(
        new ListOperator(kind, new Definition(name, this, "built-in 1"), AUXILIARY));
  }

  @Override
  public Object run(Object[] values) throws Exception {
    return switch (this) {
      case ALL -> Arrays.stream(values).toList();
      case FIELD -> fieldOf(values[0], (String) values[1]);
      case FILE, FOLDER -> partOf((Tree) values[0], (String) values[1]);
      default -> throw new AssertionError(this + " is reduced by the graph itself");
    };
  }

  /** A new decider for a race of so many arms. */
  @Override
  public Decider<?, ?> apply(Integer arms) {
    return switch (this) {
      case ANY -> new Deciders.Any();
      case QUORUM -> new Deciders.Quorum(arms);
      case AND, OR -> new Deciders.Junction(this == OR, arms);
      default -> throw new AssertionError(this + " does not short-circuit");
    };
  }

  @SuppressWarnings("ReferenceEquality")
  private static Object fieldOf(Object record, String name) throws ReflectiveOperationException {
    Method accessor = record.getClass().getMethod(name);
    PrivateAccess.open(accessor);
    Object field = accessor.invoke(record);
    // An accessor may hand out a new ArrayList where it declares a List.
    return field == PrivateAccess.read(record.getClass(), name, record)
            || ValueTypes.namesCollectionClass(accessor.getGenericReturnType())
        ? field
        : Value.of(field).get();
  }

  private Object partOf(Tree tree, String path) throws NoSuchFileException {
    TreeEntry entry = Content.current().find(tree, path).orElse(null);
    if (this == FILE && entry instanceof TreeEntry.File found) {
      return found.blob();
    }
    if (this == FOLDER && entry instanceof Tree found) {
      return found;
    }
    throw new NoSuchFileException(
        path, null, tree + " has no " + (this == FILE ? "file" : "folder") + " there");
  }
}
