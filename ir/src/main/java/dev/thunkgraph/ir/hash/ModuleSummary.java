package dev.thunkgraph.ir.hash;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.thunkgraph.graph.Content;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import dev.thunkgraph.ir.hash.Symbol.Code;
import dev.thunkgraph.ir.text.CompressedBlobs;
import java.util.ArrayList;
import java.util.List;

/**
 * The symbols of one module with the hashes of its functions: all that sharing across modules
 * needs, without the code.
 *
 * @param name unique among the modules of its program
 * @param source the name of its source file, as the module spells it
 */
public record ModuleSummary(String name, String source, List<Symbol> symbols) {
  private static final int DEFINED = 1;
  private static final int CODE = 2;
  private static final int SIGNATURE = 4;

  @SuppressWarnings("EnumOrdinal")
  public Blob store(Content content) {
    ByteWriter out = new ByteWriter(256 * symbols.size() + 256);
    out.writeString(name);
    out.writeString(source);
    out.writeVarint(symbols.size());
    for (Symbol symbol : symbols) {
      Code code = symbol.code();
      Hash signature = symbol.signature();
      out.writeByte(
          (symbol.defined() ? DEFINED : 0)
              | (code == null ? 0 : CODE)
              | (signature == null ? 0 : SIGNATURE));
      out.writeBytes(symbol.name().getBytes(ISO_8859_1));
      out.writeVarint(symbol.number());
      out.writeByte(symbol.linkage().ordinal());
      out.writeVarint(symbol.traits());
      if (code != null) {
        out.writeVarint(code.size());
        out.writeHash(code.own());
        out.writeHash(code.local());
        out.writeHash(code.hints());
        CanonicalForm.write(code.callees(), out);
      }
      if (signature != null) {
        out.writeHash(signature);
      }
    }
    return CompressedBlobs.put(out, content);
  }

  public static ModuleSummary read(Blob stored, Content content) {
    byte[] bytes = CompressedBlobs.read(stored, content);
    ByteReader in = new ByteReader(bytes);
    String name = in.readString();
    String source = in.readString();
    Linkage[] linkages = Linkage.values();
    List<Symbol> symbols = new ArrayList<>();
    for (int left = in.readCount(); left > 0; left--) {
      symbols.add(readSymbol(bytes, in, linkages));
    }
    return new ModuleSummary(name, source, symbols);
  }

  private static Symbol readSymbol(byte[] bytes, ByteReader in, Linkage[] linkages) {
    int parts = in.readByte();
    int length = in.readCount();
    return new Symbol(
        new String(bytes, in.skip(length), length, ISO_8859_1),
        (int) in.readVarint(),
        linkages[in.readByte()],
        (parts & DEFINED) != 0,
        (int) in.readVarint(),
        (parts & CODE) == 0
            ? null
            : new Code(
                (int) in.readVarint(),
                in.readHash(),
                in.readHash(),
                in.readHash(),
                CanonicalForm.read(in)),
        (parts & SIGNATURE) == 0 ? null : in.readHash());
  }
}
