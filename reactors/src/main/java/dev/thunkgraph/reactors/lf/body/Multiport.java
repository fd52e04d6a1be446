package dev.thunkgraph.reactors.lf.body;

/**
 * The channels of a port that has a width.
 *
 * @param <C> one of them
 */
public final class Multiport<T, C extends Channel<T>> extends Terminal<T> implements Row<C> {
  private final C whole;
  private final int first;
  private final int width;

  /** A port of the reactor, or of a child that is no bank. */
  public Multiport(C whole) {
    this(whole, 0, whole.$context.width(whole.port));
  }

  /** The port of one member of a bank. */
  public Multiport(C whole, int member) {
    this(
        whole,
        whole.$context.firstChannel(whole.port, member),
        whole.$context.firstChannel(whole.port, member + 1));
  }

  private Multiport(C whole, int first, int end) {
    super(whole.port);
    this.whole = whole;
    this.first = first;
    this.width = end - first;
  }

  @Override
  public int width() {
    return width;
  }

  @Override
  @SuppressWarnings("unchecked")
  public C get(int index) {
    Channel<T> one = whole.$at(port, first + Row.check(index, this));
    one.copies = ((Channel<T>) whole).copies;
    return (C) one;
  }

  /** Whether any channel is. */
  public boolean isPresent() {
    for (int i = first; i < first + width; i++) {
      if (whole.$context.isPresent(port, i)) {
        return true;
      }
    }
    return false;
  }
}
