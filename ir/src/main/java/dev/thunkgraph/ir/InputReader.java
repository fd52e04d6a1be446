package dev.thunkgraph.ir;

import dev.thunkgraph.graph.Content;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.hashing.files.FileStat;
import dev.thunkgraph.hashing.files.StatCache;
import dev.thunkgraph.ir.StoredInput.Format;
import dev.thunkgraph.ir.jvm.BytecodeSplitter;
import dev.thunkgraph.ir.jvm.SplitBinary;
import dev.thunkgraph.ir.text.MalformedException;
import dev.thunkgraph.ir.text.ModuleSplitter;
import dev.thunkgraph.ir.tools.Bitcode;
import dev.thunkgraph.strategies.ComputationException;
import dev.thunkgraph.strategies.Engine;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Reads an input file, detects its format, and stores it split into function bodies and the rest.
 * It runs before any thunk is made, and never stores a file whole.
 */
final class InputReader {
  private static final String DISASSEMBLED = "text";
  private static final int READ_SIZE = 1 << 18;

  private final Engine engine;
  private final Content content;
  private final Llvm llvm;
  private final InputHashes hashes;
  private final Map<Hash, StoredInput> stored = new ConcurrentHashMap<>();

  /** Files that are among {@code known} are not taken apart again. */
  InputReader(Engine engine, Llvm llvm, List<StoredInput> known) {
    this.engine = engine;
    this.content = engine.content();
    this.llvm = llvm;
    hashes = new InputHashes(engine.store());
    known.forEach(input -> stored.put(input.hash(), input));
  }

  /** The stored text of an input in either of LLVM's formats. */
  static Tree textOf(StoredInput input, Content content) {
    return input.format() == Format.TEXT
        ? input.parts()
        : (Tree) Objects.requireNonNull(content.list(input.parts()).get(DISASSEMBLED));
  }

  StoredInput add(Path file) throws IOException {
    Path real = Files.isRegularFile(file) ? file.toRealPath() : null;
    FileStat stat = real == null ? null : FileStat.of(real);
    Hash hash = real == null || stat == null ? null : hashes.cache.known(real, stat);
    StoredInput same = hash == null ? null : stored.get(hash);
    Path path = file.toAbsolutePath().normalize();
    if (same == null) {
      StatCache.Read reading =
          real == null || stat == null ? null : hashes.cache.beginRead(real, stat);
      byte[] bytes = read(file);
      hash = content.digest().hash(bytes);
      if (reading != null) {
        reading.finish(hash);
      }
      same = stored.get(hash);
      if (same == null) {
        Format format = formatOf(bytes);
        same = new StoredInput(path, format, hash, bytes.length, split(file, format, bytes));
        stored.put(hash, same);
      }
    }
    return new StoredInput(path, same.format(), same.hash(), same.size(), same.parts());
  }

  /**
   * Reads a file in small pieces, since the JDK copies each read through native memory of the same
   * size.
   */
  private static byte[] read(Path file) throws IOException {
    if (Files.isDirectory(file)) {
      throw new IrException(file + " is a folder");
    }
    long size = Files.size(file);
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = new byte[requireFits(file, size)];
      int length = 0;
      for (int read = 1; read > 0 && length < bytes.length; length += read) {
        read = in.readNBytes(bytes, length, Math.min(READ_SIZE, bytes.length - length));
      }
      // A pipe has no size.
      byte[] more = in.readNBytes(ModuleSplitter.MAX_BYTES + 1 - length);
      if (length < bytes.length || more.length > 0) {
        bytes = Arrays.copyOf(bytes, requireFits(file, (long) length + more.length));
        System.arraycopy(more, 0, bytes, length, more.length);
      }
      return bytes;
    }
  }

  private static int requireFits(Path file, long size) {
    if (size > ModuleSplitter.MAX_BYTES) {
      throw new IrException(file + ": it has more than 1 GiB, which is the limit for one file");
    }
    return (int) size;
  }

  private static Format formatOf(byte[] bytes) {
    if (BytecodeSplitter.isClass(bytes)) {
      return Format.CLASS;
    }
    return BytecodeSplitter.isJar(bytes)
        ? Format.JAR
        : Bitcode.is(bytes) ? Format.BITCODE : Format.TEXT;
  }

  private Tree split(Path file, Format format, byte[] bytes) throws IOException {
    try {
      if (format == Format.TEXT) {
        return ModuleSplitter.store(bytes, content);
      }
      SplitBinary splice = new SplitBinary(bytes, content);
      if (format == Format.CLASS) {
        BytecodeSplitter.cutClass(bytes, splice);
      } else if (format == Format.JAR) {
        BytecodeSplitter.cutJar(bytes, splice);
      }
      Map<String, TreeEntry> parts = splice.finish();
      if (format == Format.BITCODE) {
        parts.put(DISASSEMBLED, ModuleSplitter.store(disassemble(file, bytes), content));
      }
      return content.putTree(parts);
    } catch (MalformedException e) {
      throw new IrException(file, e);
    }
  }

  private byte[] disassemble(Path file, byte[] bitcode) throws IOException {
    int version = Bitcode.version(bitcode);
    llvm.requireVersion(file, version);
    try {
      return content.read(engine.force(llvm.disassemble(content.put(bitcode), version)));
    } catch (ComputationException e) {
      throw IrException.forFile(file, e);
    }
  }
}
