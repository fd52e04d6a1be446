package dev.thunkgraph.cluster.federation;

import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import dev.thunkgraph.reactors.Lifecycle;
import dev.thunkgraph.reactors.PortOrder;
import dev.thunkgraph.reactors.Reactor;
import dev.thunkgraph.reactors.Tag;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * The messages between a coordinator and a federate: the calls of the reactor ABI, and what the
 * reactor does in answer. Each item on the ordered channel starts with one of these bytes. A turn
 * and its inputs are sent with the next {@link #ADVANCE}, and the answer to a turn's last one has
 * the next event, so that most tags cost one round trip.
 */
final class FederateProtocol {
  // To a federate.
  static final int BEGIN = 0;
  static final int DELIVER = 1;
  static final int ADVANCE = 2;
  static final int ASK_NEXT = 3;
  static final int ASK_SNAPSHOT = 4;
  static final int ASK_BYTES = 5;

  // From a federate.
  static final int EMIT = 6;
  static final int STOP = 7;
  static final int REFUSED = 8;
  static final int NEXT = 9;
  static final int NO_NEXT = 10;
  static final int RESULT = 11;
  static final int PRINTED = 12;
  static final int REF = 13;
  static final int THROWN = 14;

  // From a federate, at any time and on a channel of their own.
  static final byte WAKE = 15;
  static final byte ASK_TIME = 16;

  private static final Lifecycle[] SIGNALS = Lifecycle.values();

  private FederateProtocol() {}

  static void writeTag(Tag tag, ByteWriter out) {
    out.writeSigned(tag.time());
    out.writeSigned(tag.microstep());
  }

  static Tag readTag(ByteReader in) {
    return new Tag(in.readSigned(), in.readSigned());
  }

  static void writeTurn(Reactor.Turn turn, ByteWriter out) {
    writeTag(turn.tag(), out);
    writeTag(turn.programTag(), out);
    List<Integer> levels = turn.order().levels();
    out.writeVarint(levels.size());
    levels.forEach(out::writeVarint);
    for (Lifecycle signal : SIGNALS) {
      out.writeByte(turn.signals().contains(signal) ? 1 : 0);
    }
    out.writeByte(turn.isDormant() ? 1 : 0);
  }

  static Reactor.Turn readTurn(ByteReader in) {
    Tag tag = readTag(in);
    Tag programTag = readTag(in);
    List<Integer> levels = new ArrayList<>();
    for (int left = in.readCount(); left > 0; left--) {
      levels.add((int) in.readVarint());
    }
    Set<Lifecycle> signals = EnumSet.noneOf(Lifecycle.class);
    for (Lifecycle signal : SIGNALS) {
      if (in.readByte() == 1) {
        signals.add(signal);
      }
    }
    return new Reactor.Turn(tag, programTag, PortOrder.of(levels), signals, in.readByte() == 1);
  }
}
