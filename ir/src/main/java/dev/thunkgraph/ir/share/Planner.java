package dev.thunkgraph.ir.share;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.ir.hash.Canon;
import dev.thunkgraph.ir.hash.Linkage;
import dev.thunkgraph.ir.hash.Summary;
import dev.thunkgraph.ir.hash.Trait;
import dev.thunkgraph.ir.share.Edit.Fate;
import dev.thunkgraph.ir.share.Edit.Provision;
import dev.thunkgraph.ir.share.Edit.Redirect;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Decides where each shared body lives, and what becomes of the functions that had it.
 *
 * <p>Every call of a member ends in the shared body: it is redirected, or it reaches a strong
 * symbol that forwards. The body's name is one that no other object can define, since the linker
 * could pick a copy of an inline function that was optimised for that function's callers alone. The
 * name comes from a member and not from the hash, so that an edit renames no body above it.
 */
final class Planner {
  private final Program program;
  private final Set<String> localNames = new HashSet<>();

  private Planner(Program program) {
    this.program = program;
  }

  /** Leaves an edit on each mention that changes. */
  static void plan(Program program) {
    Planner planner = new Planner(program);
    Map<Hash, List<Mention>> groups = new LinkedHashMap<>();
    Sweep.symbols(program);
    for (LinkSymbol symbol : program.symbols) {
      if (symbol.unused) {
        continue;
      }
      dropCopies(symbol);
      if (symbol.isLocal()) {
        planner.localNames.add(symbol.name);
      }
      if (symbol.body != null) {
        groups
            .computeIfAbsent(program.hash(symbol.body), absent -> new ArrayList<>(2))
            .add(symbol.body);
      }
    }
    for (List<Mention> members : groups.values()) {
      if (members.size() > 1) {
        planner.share(members);
      }
    }
    for (Mention[] module : program.mentions) {
      Sweep.copies(module);
    }
  }

  private static void dropCopies(LinkSymbol symbol) {
    boolean dropped = false;
    for (Mention mention : symbol.mentions) {
      if (mention.needless) {
        mention.edit().fate = Fate.DECLARE;
        dropped = true;
        Mention kept = mention.original;
        if (kept != null && mention.linkage().isOdr() && !hasSameHints(mention, kept)) {
          kept.edit().dropsHints = true;
        }
      }
    }
    for (Mention mention : dropped ? symbol.mentions : List.<Mention>of()) {
      if (!mention.needless && mention.linkage() == Linkage.DISCARDABLE_ODR) {
        mention.edit().retained = true;
      }
    }
  }

  private static boolean hasSameHints(Mention one, Mention other) {
    return one.code().hints().equals(other.code().hints());
  }

  private void share(List<Mention> members) {
    Mention leader = members.get(0);
    boolean sameHints = true;
    boolean oneModule = true;
    for (Mention member : members) {
      leader = rank(member) < rank(leader) ? member : leader;
      sameHints &= hasSameHints(member, members.get(0)) && !member.edit().dropsHints;
      for (Mention mention : member.target.mentions) {
        oneModule &= mention.module == members.get(0).module || !isRedirected(member);
      }
      oneModule &= member.module == members.get(0).module;
    }
    boolean lends =
        (canLend(leader) && !isDeclaredBeside(leader, members))
            || (leader.target.isLocal() && oneModule);
    String name = lends ? leader.target.name : freshName(leader, oneModule);
    Set<Integer> provided = new HashSet<>();
    if (lends) {
      for (Mention mention : leader.target.mentions) {
        mention.edit().provision = Provision.ITSELF;
        provided.add(mention.module);
      }
    } else {
      leader.edit().provision = oneModule ? Provision.INTERNAL_BODY : Provision.HIDDEN_BODY;
      provided.add(leader.module);
    }
    leader.edit().dropsHints = !sameHints;
    for (Mention member : members) {
      if (member == leader && lends) {
        continue;
      }
      // A local leader's address goes with its body.
      boolean vanishes = !member.target.isNeeded() || (member == leader && member.target.isLocal());
      for (Mention mention : isRedirected(member) ? member.target.mentions : List.of(member)) {
        Edit edit = mention.edit();
        edit.shared = name;
        edit.redirect =
            vanishes ? Redirect.ALL : isRedirected(member) ? Redirect.CALLS : Redirect.NONE;
        edit.fate =
            vanishes ? Fate.REMOVE : mention == member ? standIn(member, leader) : edit.fate;
        if (provided.add(mention.module)) {
          edit.provision = lends ? Provision.DECLARATION : Provision.HIDDEN_DECLARATION;
        }
      }
    }
  }

  /** The lowest leads. A leader that keeps its address needs no function to forward to it. */
  private int rank(Mention member) {
    return canLend(member) ? 0 : member.target.isLocal() && member.target.isNeeded() ? 1 : 2;
  }

  /** Whether its name means this very body in every module. */
  private boolean canLend(Mention member) {
    return isExact(member) && !localNames.contains(member.target.name);
  }

  /**
   * Whether calls of another member would come to use some module's own declaration of the leader,
   * which may promise more than theirs did.
   */
  private static boolean isDeclaredBeside(Mention leader, List<Mention> members) {
    BitSet declaring = new BitSet();
    for (Mention mention : leader.target.mentions) {
      declaring.set(mention.module, !mention.symbol.defined());
    }
    for (Mention member : declaring.isEmpty() ? List.<Mention>of() : members) {
      for (Mention mention : isRedirected(member) ? member.target.mentions : List.<Mention>of()) {
        if (declaring.get(mention.module)) {
          return true;
        }
      }
    }
    return false;
  }

  private static boolean isExact(Mention member) {
    return member.linkage() == Linkage.STRONG && !member.target.has(Trait.REPLACEABLE);
  }

  /** Callers of a strong symbol stay as they are, so their modules need not be compiled again. */
  private static boolean isRedirected(Mention member) {
    return member.linkage() != Linkage.STRONG && !member.target.has(Trait.REPLACEABLE);
  }

  private static Fate standIn(Mention member, Mention leader) {
    boolean aliases =
        isExact(member)
            && member.module == leader.module
            && !member.target.has(Trait.ADDRESS_MATTERS);
    return aliases ? Fate.ALIAS : Fate.FORWARD;
  }

  private String freshName(Mention leader, boolean internal) {
    String stem = leader.target.name + ".shared";
    if (!internal) {
      Summary module = program.modules.get(leader.module);
      Hash origin =
          new Canon()
              .addUnicode(module.name())
              .add(module.source())
              .add(leader.code().local())
              .finish();
      stem += "." + origin.abbreviated();
    }
    String name = stem;
    for (int number = 1; program.exports(name) || !localNames.add(name); number++) {
      name = stem + "." + number;
    }
    return name;
  }
}
