package dev.thunkgraph.ir.link;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The members of an {@code ar} file in GNU's, BSD's or the thin format. */
record StaticArchive(Path file, boolean isThin, List<Member> members) {
  private static final String REGULAR = "!<arch>\n";
  private static final String THIN = "!<thin>\n";
  private static final int HEADER = 60;

  /** Its header and its bytes start at these offsets. A thin archive holds no member's bytes. */
  record Member(String name, long header, long start, int size) {}

  static boolean is(Path file) throws IOException {
    return List.of(REGULAR, THIN).contains(head(file, REGULAR.length()));
  }

  /** A file's first bytes, one for each character; none if it is no regular file. */
  static String head(Path file, int length) throws IOException {
    if (!Files.isRegularFile(file)) {
      return "";
    }
    try (InputStream in = Files.newInputStream(file)) {
      return new String(in.readNBytes(length), ISO_8859_1);
    }
  }

  static StaticArchive read(Path file) throws IOException, UnsupportedLinkException {
    boolean thin = head(file, THIN.length()).equals(THIN);
    List<Member> members = new ArrayList<>();
    try (RandomAccessFile in = new RandomAccessFile(file.toFile(), "r")) {
      String longNames = "";
      for (long at = THIN.length(); at + HEADER <= in.length(); at += at & 1) {
        String header = new String(bytes(in, at, HEADER), ISO_8859_1);
        String name = header.substring(0, 16).stripTrailing();
        int size = Integer.parseInt(header.substring(48, 58).strip());
        boolean table = name.startsWith("/") && !name.matches("/\\d+");
        int skipped = 0;
        if (name.equals("//")) {
          longNames = new String(bytes(in, at + HEADER, size), ISO_8859_1);
        } else if (name.matches("/\\d+")) {
          int start = Integer.parseInt(name.substring(1));
          name = longNames.substring(start, longNames.indexOf('\n', start));
        } else if (name.matches("#1/\\d+")) {
          skipped = Integer.parseInt(name.substring("#1/".length()));
          name = new String(bytes(in, at + HEADER, skipped), ISO_8859_1).replace("\0", "");
        }
        if (!table) {
          name = new String(name.replaceFirst("/$", "").getBytes(ISO_8859_1), UTF_8);
          members.add(new Member(name, at, at + HEADER + skipped, size - skipped));
        }
        at += HEADER + (thin && !table ? 0 : Integer.toUnsignedLong(size));
      }
    } catch (NumberFormatException | IndexOutOfBoundsException e) {
      throw new UnsupportedLinkException(file + " has a member whose header cannot be read");
    }
    return new StaticArchive(file, thin, members);
  }

  private static byte[] bytes(RandomAccessFile in, long at, int length) throws IOException {
    byte[] bytes = new byte[length];
    in.seek(at);
    in.readFully(bytes);
    return bytes;
  }

  /** The file that a thin archive refers to. */
  Path target(Member member) {
    return file.resolveSibling(member.name);
  }

  /** A file that holds the member: its own, or else a new one in {@code folder}. */
  Path extract(Member member, Path folder) throws IOException {
    if (isThin) {
      return target(member);
    }
    try (RandomAccessFile in = new RandomAccessFile(file.toFile(), "r")) {
      return Files.write(
          Files.createTempFile(folder, "", ".o"), bytes(in, member.start, member.size));
    }
  }
}
