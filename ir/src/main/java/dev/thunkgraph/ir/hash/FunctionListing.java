package dev.thunkgraph.ir.hash;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.thunkgraph.graph.Content;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import dev.thunkgraph.ir.text.CompressedBlobs;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The stored list of all functions, grouped by hash, from which a report is made. The group that
 * repeats the most bytes comes first, and the first groups can be read without the rest.
 */
public final class FunctionListing {
  /** A definition in the input with that index. Its name has one byte in each char. */
  public record Entry(int input, String name, int size) {}

  /** The functions of one hash, in the order of the inputs. */
  public record Group(Hash hash, List<Entry> entries, long repeated) {}

  /** Of a whole listing; {@code repeated} are the bytes of all but the first of each group. */
  public record Totals(int functions, int distinct, int duplicated, long bytes, long repeated) {}

  private final Map<Hash, List<Entry>> groups = new LinkedHashMap<>();

  public void add(Hash hash, Entry entry) {
    groups.computeIfAbsent(hash, absent -> new ArrayList<>(2)).add(entry);
  }

  /** As a {@link CompressedBlobs} blob. */
  public Blob store(Content content) {
    List<Group> sorted = new ArrayList<>(groups.size());
    int functions = 0;
    int duplicated = 0;
    int room = 64;
    long bytes = 0;
    long repeated = 0;
    for (Map.Entry<Hash, List<Entry>> group : groups.entrySet()) {
      List<Entry> entries = group.getValue();
      long size = 0;
      for (Entry entry : entries) {
        size += entry.size;
        room += entry.name.length() + 48;
      }
      sorted.add(new Group(group.getKey(), entries, size - entries.get(0).size));
      functions += entries.size();
      duplicated += entries.size() > 1 ? 1 : 0;
      bytes += size;
      repeated += size - entries.get(0).size;
    }
    sorted.sort(Comparator.comparingLong(group -> -group.repeated));
    ByteWriter out = new ByteWriter(room);
    for (long total : new long[] {functions, sorted.size(), duplicated, bytes, repeated}) {
      out.writeVarint(total);
    }
    for (Group group : sorted) {
      out.writeHash(group.hash);
      out.writeVarint(group.repeated);
      out.writeVarint(group.entries.size());
      for (Entry entry : group.entries) {
        out.writeVarint(entry.input);
        out.writeBytes(entry.name.getBytes(ISO_8859_1));
        out.writeVarint(entry.size);
      }
    }
    return CompressedBlobs.put(out, content);
  }

  public static Totals totals(byte[] encoded) {
    return totals(new ByteReader(encoded));
  }

  private static Totals totals(ByteReader in) {
    return new Totals(
        in.readCount(), in.readCount(), in.readCount(), in.readVarint(), in.readVarint());
  }

  /** The first groups, of which those with one function come last. */
  public static List<Group> groups(byte[] encoded, int limit) {
    ByteReader in = new ByteReader(encoded);
    List<Group> groups = new ArrayList<>();
    for (int left = Math.min(limit, totals(in).distinct); left > 0; left--) {
      Hash hash = in.readHash();
      long repeated = in.readVarint();
      List<Entry> entries = new ArrayList<>();
      for (int count = in.readCount(); count > 0; count--) {
        entries.add(
            new Entry(
                (int) in.readVarint(),
                new String(in.readBytes(), ISO_8859_1),
                (int) in.readVarint()));
      }
      groups.add(new Group(hash, entries, repeated));
    }
    return groups;
  }
}
