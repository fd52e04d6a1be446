package dev.thunkgraph.ir.text;

import java.util.List;
import java.util.Set;

/**
 * Classifies attached metadata, such as {@code !dbg} or {@code !tbaa}, as debug information or as a
 * hint. Any other kind is taken to affect a function's meaning.
 */
public final class Attachments {
  private static final Set<String> DEBUG =
      Set.of("!dbg", "!DIAssignID", "!heapallocsite", "!srcloc", "!annotation");

  private static final Set<String> HINTS =
      Set.of(
          ("!tbaa !tbaa.struct !range !prof !nonnull !noundef !align !dereferenceable"
                  + " !dereferenceable_or_null !alias.scope !noalias !llvm.loop !llvm.access.group"
                  + " !unpredictable !invariant.load !callees !callsite !memprof")
              .split(" ", -1));

  private Attachments() {}

  /** Whether debug information is attached at an index. */
  public static boolean isDebug(List<Token> tokens, int index) {
    return Tokens.isAttachment(tokens, index) && DEBUG.contains(tokens.get(index).text());
  }

  /** Whether a hint, which a function may lose and still do the same, is attached at an index. */
  public static boolean isHint(List<Token> tokens, int index) {
    return Tokens.isAttachment(tokens, index) && HINTS.contains(tokens.get(index).text());
  }
}
