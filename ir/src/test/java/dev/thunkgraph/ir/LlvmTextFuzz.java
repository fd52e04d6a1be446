package dev.thunkgraph.ir;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.ir.gc.ModuleLowering;
import dev.thunkgraph.ir.share.ModuleRewriter;
import dev.thunkgraph.ir.share.Sharing;
import dev.thunkgraph.ir.share.SharingRules;
import dev.thunkgraph.ir.text.MalformedException;
import dev.thunkgraph.ir.text.ModuleSplitter;
import dev.thunkgraph.ir.text.ModuleText;
import dev.thunkgraph.strategies.ComputationException;
import dev.thunkgraph.strategies.Engine;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Reads, restores, shares and lowers LLVM text. A form feed separates the modules of a program.
 * What is accepted must come back byte for byte, and its shared modules must be accepted in turn.
 */
public final class LlvmTextFuzz {
  private static final int INPUTS_AN_ENGINE = 500;

  private static Engine engine = Engine.inMemory();
  private static int inputs;

  private LlvmTextFuzz() {}

  public static void fuzzerTestOneInput(byte[] input) {
    accepts(input);
  }

  /** Whether the modules could be shared. */
  static boolean accepts(byte[] input) {
    if (++inputs % INPUTS_AN_ENGINE == 0) {
      engine.close();
      engine = Engine.inMemory();
    }
    List<Tree> modules = new ArrayList<>();
    boolean shared = false;
    try {
      for (String text : new String(input, ISO_8859_1).split("\f", 3)) {
        modules.add(read(text.getBytes(ISO_8859_1)));
      }
      requireReadable(modules, share(modules));
      shared = true;
      force(ModuleLowering.lower(modules.get(0), input.length % 4 == 0));
    } catch (MalformedException refusal) {
      if (refusal.line() < 1 || refusal.line() > input.length + 1) {
        throw new AssertionError("the refusal names no line of the file", refusal);
      }
    }
    return shared;
  }

  private static Tree read(byte[] text) {
    Tree module = ModuleSplitter.store(text, engine.content());
    if (!Arrays.equals(new ModuleText(module, engine.content()).restore(), text)) {
      throw new AssertionError("the module came back changed");
    }
    return module;
  }

  private static Sharing share(List<Tree> modules) {
    List<Thunk<Blob>> summaries = new ArrayList<>();
    for (Tree module : modules) {
      summaries.add(DeduplicationOperators.MODULE.call(summaries.size() + ".ll", module));
    }
    return force(
        DeduplicationOperators.SHARE.apply(
            Thunk.all(summaries), Thunk.value(SharingRules.GENERAL)));
  }

  private static void requireReadable(List<Tree> modules, Sharing sharing) {
    for (int i = 0; i < modules.size(); i++) {
      byte[] text =
          ModuleRewriter.rewrite(modules.get(i), sharing.edits().get(i), engine.content())
              .toBytes();
      try {
        force(DeduplicationOperators.MODULE.call("shared.ll", read(text)));
      } catch (MalformedException e) {
        throw new AssertionError(
            "a shared module is malformed:\n" + new String(text, ISO_8859_1), e);
      }
    }
  }

  private static <T> T force(Thunk<T> thunk) {
    try {
      return engine.force(thunk);
    } catch (ComputationException e) {
      throw e.getCause() instanceof MalformedException refusal ? refusal : e;
    }
  }
}
