package dev.thunkgraph.store.bundle;

import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Hasher;
import dev.thunkgraph.store.StoreException;
import dev.thunkgraph.store.content.HashingPipeline;
import dev.thunkgraph.store.records.ObjectHead;
import dev.thunkgraph.store.storage.RecordScan;
import dev.thunkgraph.store.threads.BackgroundTasks;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/**
 * Reads the entries of a bundle file in one pass, and checks their digests. As a stream, it gives
 * the body of the current entry.
 */
public final class BundleReader extends InputStream {
  private static final int BUFFER_SIZE = 256 << 10;
  private static final int TRUSTED_SIZE = 4 << 20;
  private static final int LONGEST_LINE = 40;

  public final Digest digest;

  /** Of the current entry. */
  public byte kind;

  public Hash hash = new Hash(0, 0, 0, 0);
  long size;

  private final Path file;
  private final FileChannel channel;
  private final InputStream in;
  private final long length;
  private final Hasher heads;
  private final Hasher body;
  private long start;
  private long end;
  private long left;

  public BundleReader(Path file, FileChannel channel) throws IOException {
    this.file = file;
    this.channel = channel;
    length = channel.size();
    in = new BufferedInputStream(Channels.newInputStream(channel.position(0)), BUFFER_SIZE);
    if (!line().equals(BundleFormat.TITLE)) {
      throw new StoreException(file + " is not a bundle: 'thunk export' writes those");
    }
    String format = line();
    if (!format.equals("format " + BundleFormat.VERSION) && format.matches("format [0-9]+")) {
      throw new StoreException(
          file
              + " has "
              + format
              + ", and this version of Thunkgraph reads format "
              + BundleFormat.VERSION);
    }
    String name = line();
    digest =
        Arrays.stream(Digest.values())
            .filter(
                known ->
                    name.equals("digest " + known)
                        && format.equals("format " + BundleFormat.VERSION))
            .findFirst()
            .orElseThrow(() -> refusal("its first lines give no known format and digest"));
    heads = digest.newHasher();
    body = digest.newHasher();
    byte[] text = BundleFormat.text(digest);
    heads.update(text, 0, text.length);
    end = text.length;
  }

  /** Goes to the next entry; false at the end, once that has been checked. */
  public boolean next() throws IOException {
    RecordScan.checkInterrupt();
    in.skipNBytes(left);
    start = end;
    byte[] head = in.readNBytes(BundleFormat.HEAD_SIZE);
    if (head.length < BundleFormat.HEAD_SIZE) {
      throw refusal("it is cut short");
    }
    kind = head[0];
    hash = Hash.read(head, 1);
    size = ByteBuffer.wrap(head).getLong(1 + Hash.SIZE);
    if (size < 0 || size > length - start - head.length) {
      throw refusal("it is cut short, or the size of an entry has been altered");
    }
    left = size;
    end = start + head.length + size;
    if (kind != BundleFormat.END) {
      heads.update(head, 0, head.length);
      return true;
    }
    if (!heads.finish().equals(hash) || size != 0) {
      throw refusal("its list of entries has been altered");
    }
    if (end != length) {
      throw refusal("more bytes follow its end");
    }
    return false;
  }

  /** The body, checked against its digest. */
  public byte[] readChecked() throws IOException {
    if (size > BundleFormat.LARGEST_ENTRY) {
      throw refusal("only a blob may be larger than 1 GiB");
    }
    if (size > TRUSTED_SIZE) {
      // An altered size or kind must not cost that much memory.
      checkAhead();
    }
    byte[] bytes = new byte[(int) size];
    check(body.hash(bytes, 0, readNBytes(bytes, 0, bytes.length)));
    return bytes;
  }

  /** Reads the body in bounded memory, only to check it. */
  public void skipChecked(byte[] buffer) throws IOException {
    if (size >= ObjectHead.BULK_SIZE) {
      try (BackgroundTasks background = new BackgroundTasks()) {
        new HashingPipeline(background, body, chunk -> {}).transfer(List.of(), this);
      }
    }
    for (int count; (count = read(buffer)) > 0; ) {
      body.update(buffer, 0, count);
    }
    check(body.finish());
  }

  void check(Hash actual) {
    if (!actual.equals(hash)) {
      throw refusal("an entry does not have its digest, so it has been altered");
    }
  }

  public StoreException refusal(String fault) {
    return new StoreException("the bundle " + file + " is refused at byte " + start + ": " + fault);
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
  }

  @Override
  public int read(byte[] to, int offset, int wanted) throws IOException {
    int count =
        left == 0 ? -1 : in.read(to, offset, (int) Math.min(Math.min(left, BUFFER_SIZE), wanted));
    left -= Math.max(0, count);
    return count;
  }

  private void checkAhead() throws IOException {
    ByteBuffer buffer = ByteBuffer.allocate(BUFFER_SIZE);
    for (long at = end - size; at < end; at += buffer.position()) {
      if (channel.read(buffer.clear().limit((int) Math.min(BUFFER_SIZE, end - at)), at) < 0) {
        throw refusal("it is cut short");
      }
      body.update(buffer.array(), 0, buffer.position());
    }
    check(body.finish());
  }

  private String line() throws IOException {
    StringBuilder line = new StringBuilder();
    for (int next; line.length() < LONGEST_LINE && (next = in.read()) != '\n'; ) {
      line.append((char) next);
    }
    return line.toString();
  }
}
