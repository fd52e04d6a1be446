package dev.thunkgraph.hashing.identity;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.bytecode.HashBuilder;
import dev.thunkgraph.hashing.bytecode.StringPattern;
import dev.thunkgraph.hashing.classpath.ClassFile;
import dev.thunkgraph.hashing.classpath.ClassOrigin;
import dev.thunkgraph.hashing.classpath.ClassPathEntry;
import dev.thunkgraph.hashing.effects.Effect;
import dev.thunkgraph.hashing.effects.EffectSet;
import dev.thunkgraph.hashing.libraries.OwnCode;
import dev.thunkgraph.hashing.reach.ProgramSearch;
import dev.thunkgraph.hashing.state.StateWatch;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.Provider;
import java.security.Security;
import java.util.List;

/** The security providers that code can use, in their order, and the options that limit them. */
final class SecurityProviders extends StateWatch.Cell {
  private static final List<String> OPTIONS =
      List.of("crypto.policy", "jdk.security.provider.preferred", "keystore.type");

  /** The names of the digests, if those are all that the code asks for; otherwise none. */
  private final List<String> digests;

  private final Provider[] providers;

  SecurityProviders(EffectSet findings) {
    super("security providers");
    boolean areNamed = !findings.has(Effect.SECURITY);
    for (String digest : findings.of(Effect.DIGEST)) {
      areNamed &= StringPattern.isExact(digest);
    }
    digests = areNamed ? List.copyOf(findings.of(Effect.DIGEST)) : List.of();
    providers = read();
  }

  /** Listing all providers loads each of them, which a digest does not need. */
  private Provider[] read() {
    Provider[] chosen = new Provider[digests.size()];
    try {
      for (int i = 0; i < chosen.length; i++) {
        chosen[i] = MessageDigest.getInstance(digests.get(i)).getProvider();
      }
    } catch (NoSuchAlgorithmException ofNoProvider) {
      return Security.getProviders();
    }
    return digests.isEmpty() ? Security.getProviders() : chosen;
  }

  Hash hash() {
    HashBuilder sum = new HashBuilder();
    for (String option : OPTIONS) {
      sum.add(String.valueOf(Security.getProperty(option)));
    }
    for (Provider provider : providers) {
      Class<?> type = provider.getClass();
      sum.add(provider.getName()).add(provider.getVersionStr()).add(type.getName());
      if (!ClassOrigin.isBuiltIn(type)) {
        sum.add(hashOfCode(type));
      }
    }
    return sum.finish();
  }

  /** A provider names its algorithms' classes in strings, so all classes beside it count. */
  private static Hash hashOfCode(Class<?> type) {
    ClassPathEntry entry = ClassOrigin.of(type).entry;
    if (entry != null) {
      return entry.isJar
          ? entry.hashOf(entry.files())
          : entry.hashOfClasses(() -> new OwnCode(type).filesIn(entry));
    }
    HashBuilder sum = new HashBuilder();
    for (Class<?> beside : ProgramSearch.classesInMemory(type.getNestHost())) {
      sum.add(HashBuilder.of(ClassFile.of(beside).bytes));
    }
    return sum.finish();
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // Provider.equals compares every algorithm.
  public boolean isUnchanged() {
    Provider[] now = read();
    boolean isSame = now.length == providers.length;
    for (int i = 0; isSame && i < now.length; i++) {
      isSame = now[i] == providers[i];
    }
    return isSame;
  }

  @Override
  public long cost() {
    return providers.length;
  }
}
