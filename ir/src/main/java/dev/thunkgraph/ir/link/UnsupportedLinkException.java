package dev.thunkgraph.ir.link;

/** A link cannot be taken apart with certainty, so it must run as it was given. */
public final class UnsupportedLinkException extends Exception {
  public UnsupportedLinkException(String reason) {
    super(reason);
  }
}
