package dev.thunkgraph.store.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.hashing.MalformedDataException;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import dev.thunkgraph.store.Collected;
import dev.thunkgraph.store.Item;
import dev.thunkgraph.store.Verification;
import dev.thunkgraph.store.storage.RecordScan;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Writes and reads the parts of messages. Reading throws {@link MalformedDataException}. */
public final class Fields {
  /** No clock gets here, and a record has no room for a much later time. */
  private static final long LATEST_TIME = 1L << 56;

  private Fields() {}

  public static void writeBoolean(ByteWriter out, boolean value) {
    out.writeByte(value ? 1 : 0);
  }

  public static boolean readBoolean(ByteReader in) {
    return in.readByte() != 0;
  }

  public static long readTime(ByteReader in) {
    long time = in.readVarint();
    if (time < 0 || time > LATEST_TIME) {
      throw new MalformedDataException("a time is out of range");
    }
    return time;
  }

  static void writeNumbers(ByteWriter out, long... numbers) {
    for (long number : numbers) {
      out.writeSigned(number);
    }
  }

  @SuppressWarnings("EnumOrdinal") // Both ends have the same version.
  public static void writeConstant(ByteWriter out, Enum<?> constant) {
    out.writeByte(constant.ordinal());
  }

  public static <E> E readConstant(ByteReader in, E[] all) {
    int number = in.readByte();
    if (number >= all.length) {
      throw new MalformedDataException("a constant is unknown");
    }
    return all[number];
  }

  /** Writes a record's value, or that it has none. */
  public static void writeRecord(ByteWriter out, byte @Nullable [] value) {
    writeBoolean(out, value != null);
    if (value != null) {
      out.writeBytes(value);
    }
  }

  public static byte @Nullable [] readRecord(ByteReader in) {
    return readBoolean(in) ? in.readBytes() : null;
  }

  public static void writeText(ByteWriter out, String text) {
    out.writeBytes(text.getBytes(UTF_8));
  }

  public static <T> void writeAll(
      ByteWriter out, Collection<T> all, BiConsumer<ByteWriter, T> each) {
    out.writeVarint(all.size());
    all.forEach(one -> each.accept(out, one));
  }

  public static <T> List<T> readAll(ByteReader in, Function<ByteReader, T> each) {
    List<T> all = new ArrayList<>();
    for (int left = in.readCount(); left > 0; left--) {
      all.add(each.apply(in));
    }
    return all;
  }

  public static void writeItem(ByteWriter out, Item item) {
    writeConstant(out, item.kind());
    out.writeHash(item.hash());
  }

  public static Item readItem(ByteReader in) {
    return new Item(readConstant(in, Item.Kind.values()), in.readHash());
  }

  public static void writePage(ByteWriter out, RecordScan.Page page) {
    writeAll(
        out,
        page.entries(),
        (to, entry) -> {
          to.writeBytes(entry.key());
          writeRecord(to, entry.value());
        });
    writeBoolean(out, page.isWhole());
    String damage = page.damage();
    writeRecord(out, damage == null ? null : damage.getBytes(UTF_8));
  }

  public static RecordScan.Page readPage(ByteReader in) {
    List<RecordScan.Entry> entries =
        readAll(in, from -> new RecordScan.Entry(from.readBytes(), readRecord(from)));
    return new RecordScan.Page(entries, readBoolean(in), readBoolean(in) ? in.readString() : null);
  }

  public static void writeCollected(ByteWriter out, @Nullable Collected done) {
    writeBoolean(out, done != null);
    if (done != null) {
      writeNumbers(out, done.sizeBefore(), done.sizeAfter(), done.reductions());
      writeNumbers(out, done.objects(), done.runs(), done.pinned());
    }
  }

  public static @Nullable Collected readCollected(ByteReader in) {
    return readBoolean(in)
        ? new Collected(
            in.readSigned(),
            in.readSigned(),
            in.readSigned(),
            in.readSigned(),
            in.readSigned(),
            in.readSigned())
        : null;
  }

  public static void writeVerification(ByteWriter out, Verification found) {
    writeNumbers(out, found.objects(), found.bytes(), found.reductions());
    writeNumbers(out, found.runs(), found.pins(), found.incomplete());
    writeAll(
        out,
        found.problems(),
        (to, problem) -> {
          writeText(to, problem.subject());
          writeText(to, problem.fault());
          writeBoolean(to, problem.repaired());
        });
    writeNumbers(out, found.found(), found.repaired());
  }

  public static Verification readVerification(ByteReader in) {
    return new Verification(
        in.readSigned(),
        in.readSigned(),
        in.readSigned(),
        in.readSigned(),
        in.readSigned(),
        in.readSigned(),
        List.copyOf(
            readAll(
                in,
                from ->
                    new Verification.Problem(
                        from.readString(), from.readString(), readBoolean(from)))),
        in.readSigned(),
        in.readSigned());
  }
}
