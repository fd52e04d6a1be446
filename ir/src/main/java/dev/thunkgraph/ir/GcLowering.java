package dev.thunkgraph.ir;

import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.ir.gc.ModuleLowering;
import dev.thunkgraph.strategies.ComputationException;
import dev.thunkgraph.strategies.Engine;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** The physical models that managed pointers, {@code ptr addrspace(1)}, can be lowered to. */
public enum GcLowering {
  /** Root slots on LLVM's shadow stack, and a "gc-root" operand bundle on each call. */
  GC_ROOT,
  /** LLVM's own statepoints. */
  STATEPOINT;

  /**
   * Lowers a module in text or bitcode, and writes it as text. A function that an earlier run has
   * lowered is not lowered again.
   *
   * @throws IrException with no output left, naming the function and line that cannot be lowered
   */
  public void lower(Engine engine, Path file, Path output, Llvm llvm) throws IOException {
    StagedOutputs.requireFree(List.of(output), List.of(file));
    StoredInput input = new InputReader(engine, llvm, List.of()).add(file);
    if (!input.format().isLlvm()) {
      throw new IrException(file + ": only LLVM modules can be lowered");
    }
    Tree text = InputReader.textOf(input, engine.content());
    try (StagedOutputs outputs = new StagedOutputs()) {
      Thunk<Blob> lowered =
          ModuleLowering.lower(text, this == STATEPOINT).named("" + file.getFileName());
      if (this == STATEPOINT) {
        lowered =
            llvm.rewriteStatepoints(
                lowered, engine.force(DeduplicationOperators.ORIGIN.call(text)).clangVersion());
      }
      byte[] bytes = engine.content().read(engine.force(lowered));
      outputs.write(output, bytes, bytes.length);
      outputs.publish();
    } catch (ComputationException e) {
      throw IrException.forFile(file, e);
    }
  }
}
