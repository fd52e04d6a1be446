package dev.thunkgraph.ir.jvm;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.graph.Content;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import dev.thunkgraph.hashing.reach.MethodBody;
import dev.thunkgraph.ir.hash.CallGraphHasher;
import dev.thunkgraph.ir.hash.FunctionListing;
import dev.thunkgraph.ir.text.CompressedBlobs;
import dev.thunkgraph.ir.text.MalformedException;
import dev.thunkgraph.ir.threads.ParallelMap;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;

/** Lists the methods of class files and jars, each with its name, size and hash. */
public final class MethodHashes {
  public static final int MAX_CLASS_BYTES = 64 << 20;

  private MethodHashes() {}

  /** A stored list of the methods of a class file or a jar. */
  public static Blob of(byte[] file, Content content) throws IOException {
    if (BytecodeSplitter.isClass(file)) {
      return CompressedBlobs.put(BytecodeSplitter.read(() -> methodsOf(file), ""), content);
    }
    ByteWriter out = new ByteWriter(1 << 12);
    Path copy = Files.createTempFile(content.scratch(), "", ".jar");
    try (ZipFile jar = new ZipFile(Files.write(copy, file).toFile(), ISO_8859_1)) {
      List<? extends ZipEntry> classes = jar.stream().filter(MethodHashes::isClass).toList();
      for (ByteWriter methods :
          ParallelMap.map(classes, ZipEntry::getSize, entry -> methodsOf(jar, entry))) {
        out.writeRaw(methods.array(), 0, methods.size());
      }
    } catch (ZipException | EOFException | IllegalArgumentException e) {
      throw new MalformedException(0, "the jar is cut short or damaged: " + e.getMessage());
    } finally {
      Files.delete(copy);
    }
    return CompressedBlobs.put(out, content);
  }

  /** A Mac keeps a file's attributes beside it, under a name with the same ending. */
  private static boolean isClass(ZipEntry entry) {
    return entry.getName().endsWith(".class") && !("/" + entry.getName()).contains("/._");
  }

  private static ByteWriter methodsOf(ZipFile jar, ZipEntry entry) throws IOException {
    byte[] bytes = read(jar, entry);
    return BytecodeSplitter.read(() -> methodsOf(bytes), entry.getName() + ": ");
  }

  private static byte[] read(ZipFile jar, ZipEntry entry) throws IOException {
    try (InputStream in = jar.getInputStream(entry)) {
      byte[] bytes = in.readNBytes(MAX_CLASS_BYTES + 1);
      if (bytes.length > MAX_CLASS_BYTES) {
        throw new MalformedException(
            0,
            entry.getName()
                + " has more than "
                + (MAX_CLASS_BYTES >> 20)
                + " MiB, which is the limit");
      }
      CRC32 checksum = new CRC32();
      checksum.update(bytes);
      if (checksum.getValue() != entry.getCrc()) {
        throw new ZipException(entry.getName() + " fails its checksum");
      }
      return bytes;
    }
  }

  private static ByteWriter methodsOf(byte[] classFile) {
    ByteWriter out = new ByteWriter(1 << 9);
    CodeOffsets layout = new CodeOffsets(classFile);
    List<MethodBody> methods = MethodBody.allIn(classFile);
    Hash[] own = new Hash[methods.size()];
    int[][] callees = new int[own.length][];
    for (int i = 0; i < own.length; i++) {
      own[i] = methods.get(i).hash();
      callees[i] = methods.get(i).callees().stream().mapToInt(Integer::intValue).toArray();
    }
    Hash[] hashes = CallGraphHasher.hash(own, callees);
    String owner = layout.className().replace('/', '.') + ".";
    for (int i = 0; i < own.length; i++) {
      CodeOffsets.Code code = layout.code().get(i);
      out.writeHash(hashes[i]);
      out.writeBytes((owner + methods.get(i).name() + methods.get(i).descriptor()).getBytes(UTF_8));
      out.writeVarint(code.end() - code.start());
    }
    return out;
  }

  /** The stored {@link FunctionListing} of what {@link #of} gives for each input. */
  public static Blob list(List<Blob> inputs, Content content) {
    FunctionListing listing = new FunctionListing();
    for (int input = 0; input < inputs.size(); input++) {
      for (ByteReader in = new ByteReader(CompressedBlobs.read(inputs.get(input), content));
          in.remaining() > 0; ) {
        listing.add(
            in.readHash(),
            new FunctionListing.Entry(
                input, new String(in.readBytes(), ISO_8859_1), (int) in.readVarint()));
      }
    }
    return listing.store(content);
  }
}
