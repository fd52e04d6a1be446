package dev.thunkgraph.hashing.encoding;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import java.math.BigDecimal;
import java.time.Year;
import java.util.ArrayList;
import java.util.List;

/**
 * Tells whether an encoded value prints as some text, without printing it, so that millions can be
 * searched. It decides only for integers and for strings that need no escapes.
 */
public final class PrintedText {
  /** The value does not print so. */
  public static final int DIFFERS = -1;

  /** Only printing the value would tell. */
  public static final int UNSURE = -2;

  private final String text;
  private final int limit;

  // The integer that was last read from the text.
  private int numberStart = -1;
  private int numberEnd;
  private long number;

  /** Values are cut after {@code limit} characters, which is more than any integer has. */
  public PrintedText(String text, int limit) {
    this.text = text;
    this.limit = limit;
  }

  /**
   * Compares an encoding with the text from {@code at} on, where no digit may follow it.
   *
   * @return the index after it in the text, or {@link #DIFFERS} or {@link #UNSURE}
   */
  public int match(int at, ByteReader encoding) {
    int tag = encoding.readByte();
    if (tag == TypeTag.INT || tag == TypeTag.LONG) {
      if (at != numberStart) {
        readNumber(at);
      }
      return encoding.readSigned() == number ? numberEnd : DIFFERS;
    }
    return tag == TypeTag.STRING ? matchString(at, encoding) : UNSURE;
  }

  /**
   * Byte strings, of which one at least is in the encoding of any value that prints as the text
   * from {@code at} on, up to a comma or a closing bracket. None, if no such are known.
   */
  public List<byte[]> traces(int at) {
    if (charAt(at) == '"') {
      int end = at + 1;
      while (end < at + limit && isPlain(charAt(end))) {
        end++;
      }
      String plain = text.substring(at + 1, end);
      return List.of(plain.getBytes(UTF_8), plain.getBytes(UTF_16BE));
    }
    readNumber(at);
    if (numberEnd == DIFFERS
        || (charAt(numberEnd) != ',' && charAt(numberEnd) != ')')
        || numberEnd - at == new Hash(0, 0, 0, 0).abbreviated().length()) {
      return List.of();
    }
    List<byte[]> traces = new ArrayList<>();
    BigDecimal decimal = BigDecimal.valueOf(number);
    for (Number each :
        List.<Number>of(
            (byte) number, (short) number, (int) number, number, decimal, decimal.toBigInteger())) {
      if (each.longValue() == number) {
        traces.add(ValueEncoder.encode(each).bytes());
      }
    }
    if (number >= Year.MIN_VALUE && number <= Year.MAX_VALUE) {
      ByteWriter year = new ByteWriter(32);
      year.writeString(Long.toString(number));
      traces.add(year.toBytes());
    }
    return traces;
  }

  private static boolean isPlain(int character) {
    return character >= ' ' && character <= '~' && character != '"' && character != '\\';
  }

  private void readNumber(int at) {
    numberStart = at;
    numberEnd = charAt(at) == '-' ? at + 1 : at;
    while (charAt(numberEnd) >= '0' && charAt(numberEnd) <= '9') {
      numberEnd++;
    }
    try {
      number = Long.parseLong(text, at, numberEnd, 10);
    } catch (NumberFormatException | IndexOutOfBoundsException none) {
      numberEnd = DIFFERS;
    }
  }

  private int matchString(int at, ByteReader encoding) {
    if (charAt(at) != '"') {
      return DIFFERS;
    }
    int length = encoding.readCount();
    for (int i = 1; i <= length; i++) {
      int next = encoding.readByte();
      if (i + 1 >= limit || !isPlain(next)) {
        return UNSURE;
      }
      if (charAt(at + i) != next) {
        return DIFFERS;
      }
    }
    return charAt(at + length + 1) == '"' ? at + length + 2 : DIFFERS;
  }

  private int charAt(int at) {
    return at < text.length() ? text.charAt(at) : -1;
  }
}
