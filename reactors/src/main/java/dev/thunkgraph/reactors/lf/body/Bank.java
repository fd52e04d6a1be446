package dev.thunkgraph.reactors.lf.body;

import dev.thunkgraph.reactors.Child;
import dev.thunkgraph.reactors.Context;

/**
 * A bank of children, as the body of a reaction in a {@code .lf} file sees it.
 *
 * @param <M> a member, with a field for each port that the reaction declares
 */
public abstract class Bank<M> implements Row<M> {
  private final Child bank;
  private final int width;

  protected Bank(Context context, Child bank) {
    this.bank = bank;
    this.width = context.width(bank);
  }

  protected abstract M $member(int index);

  @Override
  public final int width() {
    return width;
  }

  @Override
  public final M get(int index) {
    return $member(Row.check(index, this));
  }

  @Override
  public String toString() {
    return bank.name();
  }
}
