package dev.thunkgraph.cluster.folder;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.primitives.Bytes;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;

/**
 * Encodes the few ASN.1 values that a certificate needs, in DER. The JDK has no public way to issue
 * a certificate, and BouncyCastle's jars are signed, which breaks a shaded jar.
 */
final class Der {
  static final byte[] TRUE = value(0x01, new byte[] {-1});

  private Der() {}

  /** An integer below 128. */
  static byte[] smallInteger(int number) {
    return value(0x02, new byte[] {(byte) number});
  }

  static byte[] bits(byte[] bytes) {
    return value(0x03, new byte[] {0}, bytes);
  }

  /** A string of up to eight named bits, the first of which is 0x80. */
  static byte[] flags(int flags) {
    return value(0x03, new byte[] {(byte) Integer.numberOfTrailingZeros(flags), (byte) flags});
  }

  static byte[] octets(byte[] bytes) {
    return value(0x04, bytes);
  }

  static byte[] identifier(String hex) {
    return value(0x06, HexFormat.of().parseHex(hex));
  }

  /** Certificates write a year before 2050 with two digits. */
  static byte[] time(Instant instant) {
    ZonedDateTime time = instant.atZone(ZoneOffset.UTC);
    boolean isShort = time.getYear() < 2050;
    String text =
        DateTimeFormatter.ofPattern((isShort ? "yy" : "yyyy") + "MMddHHmmss'Z'").format(time);
    return value(isShort ? 0x17 : 0x18, text.getBytes(US_ASCII));
  }

  static byte[] sequence(byte[]... members) {
    return value(0x30, members);
  }

  static byte[] explicit(int tag, byte[] value) {
    return value(0xA0 + tag, value);
  }

  /** The content must be under 64 KiB. */
  private static byte[] value(int tag, byte[]... parts) {
    byte[] content = Bytes.concat(parts);
    int size = content.length;
    byte[] length =
        size < 0x80
            ? new byte[] {(byte) size}
            : size < 0x100
                ? new byte[] {(byte) 0x81, (byte) size}
                : new byte[] {(byte) 0x82, (byte) (size >> 8), (byte) size};
    return Bytes.concat(new byte[] {(byte) tag}, length, content);
  }
}
