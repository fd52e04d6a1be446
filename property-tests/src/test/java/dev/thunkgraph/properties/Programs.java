package dev.thunkgraph.properties;

import dev.thunkgraph.properties.Program.Definition;
import dev.thunkgraph.properties.Program.Form;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;

/** Generates programs. Each draws on one palette of forms, so that rare mixtures are not rare. */
final class Programs {
  private static final List<Form> PLAIN =
      List.of(Form.MIX, Form.MIX, Form.JUMP, Form.JUMP, Form.ALL);
  private static final List<Form> CATCHING =
      List.of(
          Form.MIX,
          Form.DIVIDE,
          Form.JUMP,
          Form.JUMP,
          Form.ATTEMPT,
          Form.ATTEMPT,
          Form.IF_ELSE,
          Form.AND,
          Form.OR);
  private static final List<Form> RACING =
      List.of(
          Form.MIX,
          Form.MIX,
          Form.JUMP,
          Form.JUMP,
          Form.ANY,
          Form.ANY,
          Form.QUORUM,
          Form.FIRST_NON_ZERO);
  private static final List<Form> TANGLED =
      List.of(
          Form.JUMP,
          Form.JUMP,
          Form.JUMP,
          Form.MIX,
          Form.ANY,
          Form.OR,
          Form.ATTEMPT,
          Form.FIRST_NON_ZERO);
  private static final List<Form> EVERYTHING =
      Stream.concat(PLAIN.stream(), EnumSet.range(Form.MIX, Form.FIRST_NON_ZERO).stream()).toList();
  private static final List<Form> LOOKING = List.of(Form.PEEK, Form.PEEK, Form.STEER);

  /** A definition whose references count back from its place, so it stays valid as lists shrink. */
  private record Draft(
      Form form, int salt, List<Integer> arguments, List<Integer> targets, boolean looksAhead) {}

  private Programs() {}

  static Arbitrary<Program> any() {
    return Arbitraries.oneOf(pure(), looking());
  }

  static Arbitrary<Program> pure() {
    return Arbitraries.oneOf(
        of(PLAIN, 6), of(CATCHING, 4), of(RACING, 4), of(TANGLED, 2), of(large(EVERYTHING), 4));
  }

  /** Programs of which most look at the world. */
  static Arbitrary<Program> looking() {
    return Arbitraries.oneOf(
        of(looking(large(PLAIN)), 6),
        of(looking(CATCHING), 4),
        of(looking(large(RACING)), 4),
        of(looking(TANGLED), 2),
        of(looking(looking(large(EVERYTHING))), 4));
  }

  private static List<Form> looking(List<Form> palette) {
    return Stream.concat(palette.stream(), LOOKING.stream()).toList();
  }

  private static List<Form> large(List<Form> palette) {
    return Stream.concat(palette.stream(), Stream.of(Form.LARGE, Form.LARGE)).toList();
  }

  static Arbitrary<Program> withoutRaces() {
    return Arbitraries.oneOf(
        of(PLAIN, 6), of(CATCHING, 4), of(CATCHING, 2), of(looking(large(CATCHING)), 4));
  }

  /** One jump in {@code rarity} may lead to a later definition. */
  private static Arbitrary<Program> of(List<Form> palette, int rarity) {
    Arbitrary<Draft> drafts =
        Combinators.combine(
                Picks.below(palette.size()).map(palette::get),
                Picks.below(Program.VALUES),
                Picks.list(Picks.below(6), 2, 3),
                Picks.list(Picks.below(8), 1, 2),
                Picks.oneIn(rarity))
            .as(Draft::new);
    return Picks.list(drafts, 1, 16).map(Programs::resolve);
  }

  private static Program resolve(List<Draft> drafts) {
    List<Definition> definitions = new ArrayList<>();
    int size = Program.VALUES + drafts.size();
    for (Draft draft : drafts) {
      int earlier = Program.VALUES + definitions.size();
      definitions.add(
          new Definition(
              draft.form(),
              draft.salt(),
              countBack(draft.arguments(), earlier),
              countBack(draft.targets(), draft.looksAhead() ? size : earlier)));
    }
    return new Program(definitions);
  }

  private static List<Integer> countBack(List<Integer> distances, int end) {
    return distances.stream().map(distance -> end - 1 - distance % end).toList();
  }
}
