package dev.thunkgraph.reactors;

/**
 * A trigger that fires an offset after its reactor or mode starts, and then once in each period.
 */
public final class Timer extends Element implements Trigger {
  final TimeExpression offset;
  final TimeExpression period;

  Timer(
      ReactorClass owner,
      String name,
      int id,
      int mode,
      TimeExpression offset,
      TimeExpression period) {
    super(owner, name, id, mode);
    this.offset = offset;
    this.period = period;
  }
}
