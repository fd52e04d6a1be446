package dev.thunkgraph.properties;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Numbered definitions over the values 0, 1 and 2, which are also the first three definitions. With
 * so few values, thunks that are built apart often converge.
 */
record Program(List<Definition> definitions) {
  static final int VALUES = 3;

  enum Form {
    MIX,
    /** Throws if its second argument is 0. */
    DIVIDE,
    /** Goes on as the target that its argument picks. */
    JUMP,
    ALL,
    IF_ELSE,
    ATTEMPT,
    AND,
    OR,
    ANY,
    QUORUM,
    /** A user's decider, which answers with thunks and has a last resort. */
    FIRST_NON_ZERO,
    /** Passes its argument through a value that is too large to compare without a digest. */
    LARGE,
    /** Gives the cell of the world that its argument picks. The salt says how it looks. */
    PEEK,
    /** Looks likewise, and goes on as the target that the cell picks. */
    STEER;

    boolean isRace() {
      return this == ANY || this == QUORUM || this == FIRST_NON_ZERO;
    }
  }

  /**
   * One thunk.
   *
   * @param arguments earlier definitions
   * @param targets any definitions, so a jump may close a ring
   */
  record Definition(Form form, int salt, List<Integer> arguments, List<Integer> targets) {
    @Override
    public String toString() {
      return form
          + "/"
          + salt
          + arguments
          + (form == Form.JUMP || form == Form.STEER ? " to " + targets : "");
    }
  }

  int size() {
    return VALUES + definitions.size();
  }

  /** Counts back from the last definition, which has the most beneath it. */
  int root(int pick) {
    return size() - 1 - pick % definitions.size();
  }

  boolean hasRace() {
    return definitions.stream().anyMatch(definition -> definition.form().isRace());
  }

  boolean looks() {
    return has(Form.PEEK, Form.STEER);
  }

  boolean has(Form... forms) {
    return definitions.stream().map(Definition::form).anyMatch(List.of(forms)::contains);
  }

  @Override
  public String toString() {
    return IntStream.range(VALUES, size())
        .mapToObj(i -> i + " = " + definitions.get(i - VALUES))
        .collect(Collectors.joining("; "));
  }
}
