package dev.thunkgraph.ir.text;

import dev.thunkgraph.graph.Content;
import dev.thunkgraph.hashing.Blob;
import java.lang.ref.SoftReference;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Stores and reads function templates, with a soft in-memory cache of the latest. Each is read
 * twice soon after it is stored, and a look-up in the store costs as much as analysing it. Callers
 * must not change the arrays.
 */
public final class TemplateCache {
  private static final int MAX_BYTES = 48 << 20;
  private static final int BYTES_OF_ENTRY = 128;

  private static SoftReference<TemplateCache> shared = new SoftReference<>(null);

  private final Map<Blob, byte[]> latest = new LinkedHashMap<>();
  private long bytes;

  private TemplateCache() {}

  private static synchronized TemplateCache shared() {
    TemplateCache templates = shared.get();
    if (templates == null) {
      templates = new TemplateCache();
      shared = new SoftReference<>(templates);
    }
    return templates;
  }

  static Blob put(byte[] template, Content content) {
    Blob blob = content.put(template);
    shared().remember(blob, template);
    return blob;
  }

  public static byte[] read(Blob blob, Content content) {
    TemplateCache templates = shared();
    byte[] template;
    synchronized (templates) {
      template = templates.latest.get(blob);
    }
    return template != null ? template : content.read(blob);
  }

  private synchronized void remember(Blob blob, byte[] template) {
    bytes += latest.putIfAbsent(blob, template) == null ? template.length + BYTES_OF_ENTRY : 0;
    for (var oldest = latest.values().iterator(); bytes > MAX_BYTES; oldest.remove()) {
      bytes -= oldest.next().length + BYTES_OF_ENTRY;
    }
  }
}
