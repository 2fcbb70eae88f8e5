/// Events, finalization and healing. Actions with a capital are named after the
/// methods of core.Replica.
module protocol {
  /// The rule under test: replay takes an event's own base as the merge's
  /// ancestor. When false, it takes the finalized root.
  const OWN_BASE: bool

  pure val MEMBERS = 0.to(2)
  pure val CELLS = Set("x", "y")
  pure val VALUES = 0.to(2)
  pure val MAX_EVENTS = 7

  type Member = int
  type Root = str -> int
  /// Grows with (hlc, author), so it is also the total order.
  type EventId = int
  type Event = { author: Member, hlc: int, past: Set[EventId], base: Root, root: Root }
  /// `applied` is in the order of replay.
  type State = { root: Root, applied: List[EventId], parked: Set[EventId] }
  /// A position in `commits`. Equal commits share one, as they would share a hash.
  type CommitId = int
  type Commit = { parents: List[CommitId], event: EventId, state: State, covered: Set[EventId], ancestors: Set[CommitId] }
  type Heartbeat = { sender: Member, hlc: int, own: Set[EventId], tip: CommitId }
  /// What a member knows of another. All of the peer's writes below `stable` are here.
  type Peer = { heard: int, stable: int, tip: CommitId }
  type Replica = { hlc: int, known: Set[EventId], tip: CommitId, peers: Member -> Peer, active: Set[Member], online: bool }

  var events: EventId -> Event
  var commits: List[Commit]
  /// Every heartbeat stays in flight, so each may be late, repeated or lost.
  var heartbeats: Set[Heartbeat]
  var replicas: Member -> Replica
  /// For the invariants only: the steps that were ever on each member's main,
  /// and whether any member has ever stopped counting another as active.
  var recorded: Member -> Set[CommitId]
  var parted: bool

  // Replay

  pure val NO_EVENT = -1
  pure val EMPTY: Root = CELLS.mapBy(_ => 0)

  pure def sortedBy(items: Set[int], before: (int, int) => bool): List[int] =
    items.fold([], (list, one) =>
      list.select(other => before(other, one)).append(one).concat(list.select(other => not(before(other, one)))))

  pure def inOrder(ids: Set[EventId]): List[EventId] = ids.sortedBy((a, b) => a < b)

  pure def elements(list: List[int]): Set[int] = list.foldl(Set(), (seen, one) => seen.union(Set(one)))

  /// A three-way merge by cell. One clash parks the whole event.
  def replay(state: State, id: EventId, finalized: Root): State = {
    val event = events.get(id)
    val ancestor = if (OWN_BASE) event.base else finalized
    val changed = CELLS.filter(c => event.root.get(c) != ancestor.get(c))
    if (changed.forall(c => state.root.get(c).in(Set(ancestor.get(c), event.root.get(c)))))
      { ...state, root: CELLS.mapBy(c => (if (c.in(changed)) event.root else state.root).get(c)), applied: state.applied.append(id) }
    else
      { ...state, parked: state.parked.union(Set(id)) }
  }

  def replayAll(start: State, ids: Set[EventId]): State =
    inOrder(ids).foldl(start, (state, id) => replay(state, id, start.root))

  def tipOf(m: Member): Commit = commits[replicas.get(m).tip]

  def tentative(m: Member): Set[EventId] = replicas.get(m).known.exclude(tipOf(m).covered)

  def Current(m: Member): State = replayAll(tipOf(m).state, tentative(m))

  // History

  def isJoin(id: CommitId): bool = commits[id].parents.length() > 1

  /// The step itself, or the steps of a join.
  def steps(id: CommitId): Set[CommitId] = if (isJoin(id)) elements(commits[id].parents) else Set(id)

  def history(id: CommitId): Set[CommitId] = commits[id].ancestors.union(Set(id)).filter(c => not(isJoin(c)))

  def holds(ours: CommitId, theirs: CommitId): bool = steps(theirs).subseteq(history(ours))

  /// The steps that no other descends from.
  def tops(candidates: Set[CommitId]): Set[CommitId] =
    candidates.filter(c => not(candidates.exists(other => c.in(commits[other].ancestors))))

  /// Most authors of events that not all sides cover, then most events, then the earlier event, then the id.
  def rank(sides: Set[CommitId]): List[CommitId] = {
    val common = events.keys().filter(id => sides.forall(side => id.in(commits[side].covered)))
    val merit = sides.mapBy(side => {
      val step = commits[side]
      [-step.covered.exclude(common).map(id => events.get(id).author).size(), -step.covered.size(), events.get(step.event).hlc, side]
    })
    sides.sortedBy((a, b) =>
      0.to(3).exists(i => merit.get(a)[i] < merit.get(b)[i] and 0.to(i).exclude(Set(i)).forall(j => merit.get(a)[j] == merit.get(b)[j])))
  }

  /// The commit that replays on its first parent whatever else it covers.
  def commitOn(parents: List[CommitId], event: EventId): Commit = {
    val first = commits[parents.head()]
    val covered = elements(parents).map(p => commits[p].covered).flatten().union(Set(event)).exclude(Set(NO_EVENT))
    {
      parents: parents, event: event, covered: covered,
      state: replayAll(first.state, covered.exclude(first.covered)),
      ancestors: elements(parents).map(p => commits[p].ancestors.union(Set(p))).flatten(),
    }
  }

  def idOf(commit: Commit): CommitId =
    commits.indices().fold(commits.length(), (found, id) => if (commits[id] == commit) id else found)

  /// Moves m's tip, and makes its other fields those of `replica`.
  action moveTo(m: Member, replica: Replica, commit: Commit): bool = {
    val id = idOf(commit)
    val step = if (commit.parents.length() > 1) Set() else Set(id)
    all {
      commits' = if (id == commits.length()) commits.append(commit) else commits,
      replicas' = replicas.set(m, { ...replica, tip: id }),
      recorded' = recorded.setBy(m, old => old.union(commit.ancestors.filter(c => not(isJoin(c)))).union(step)),
    }
  }

  action update(m: Member, replica: Replica): bool =
    all { replicas' = replicas.set(m, replica), commits' = commits, recorded' = recorded }

  // Actions

  pure def later(a: int, b: int): int = if (a > b) a else b

  def learn(replica: Replica, ids: Set[EventId]): Replica =
    { ...replica, known: replica.known.union(ids), hlc: ids.fold(replica.hlc, (hlc, id) => later(hlc, events.get(id).hlc)) }

  action init = all {
    events' = Map(),
    commits' = [{ parents: [], event: NO_EVENT, state: { root: EMPTY, applied: [], parked: Set() }, covered: Set(), ancestors: Set() }],
    heartbeats' = Set(),
    replicas' = MEMBERS.mapBy(m => {
      hlc: 0, known: Set(), tip: 0, online: true, active: MEMBERS.exclude(Set(m)),
      peers: MEMBERS.mapBy(_ => { heard: 0, stable: 0, tip: 0 }),
    }),
    recorded' = MEMBERS.mapBy(_ => Set(0)),
    parted' = false,
  }

  /// A transaction sets some cells. `jump` is how far ahead the wall clock is.
  action Write(m: Member, cells: Set[str], value: int, jump: int): bool = {
    val replica = replicas.get(m)
    val hlc = replica.hlc + 1 + jump
    val id = hlc * MEMBERS.size() + m
    val base = Current(m).root
    val root = CELLS.mapBy(c => if (c.in(cells)) value else base.get(c))
    all {
      root != base,
      events' = events.put(id, { author: m, hlc: hlc, past: replica.known, base: base, root: root }),
      update(m, { ...replica, hlc: hlc, known: replica.known.union(Set(id)) }),
      heartbeats' = heartbeats, parted' = parted,
    }
  }

  def ready(m: Member): Set[EventId] =
    events.keys().exclude(replicas.get(m).known).filter(id => events.get(id).past.subseteq(replicas.get(m).known))

  action AddEvent(m: Member, id: EventId): bool = all {
    replicas.get(m).online,
    id.in(ready(m)),
    update(m, learn(replicas.get(m), Set(id))),
    events' = events, heartbeats' = heartbeats, parted' = parted,
  }

  /// The hold rule: no step while a peer's tip is unknown, nor on a join that it has not announced.
  def hold(ours: CommitId, theirs: CommitId): bool = if (isJoin(ours)) theirs != ours else not(holds(ours, theirs))

  def stable(m: Member): Set[EventId] = {
    val replica = replicas.get(m)
    val peers = replica.active.map(p => replica.peers.get(p))
    if (peers.exists(peer => hold(replica.tip, peer.tip))) Set()
    else tentative(m).filter(id => peers.forall(peer => events.get(id).hlc < peer.stable))
  }

  /// Finalizes the first stable event, if there is one, and sends a heartbeat.
  action Tick(m: Member): bool = {
    val replica = { ...replicas.get(m), hlc: replicas.get(m).hlc + 1 }
    val due = inOrder(stable(m))
    val tip = if (due == []) tipOf(m) else commitOn([replica.tip], due.head())
    val own = replica.known.filter(id => events.get(id).author == m)
    all {
      moveTo(m, replica, tip),
      heartbeats' = if (replica.online) heartbeats.union(Set({ sender: m, hlc: replica.hlc, own: own, tip: idOf(tip) })) else heartbeats,
      events' = events, parted' = parted,
    }
  }

  def unheard(m: Member): Set[Heartbeat] =
    heartbeats.filter(beat => beat.sender != m and beat.hlc > replicas.get(m).peers.get(beat.sender).heard)

  action Hear(m: Member, beat: Heartbeat): bool = {
    val replica = replicas.get(m)
    val believed = if (beat.own.subseteq(replica.known)) beat.hlc else replica.peers.get(beat.sender).stable
    all {
      replica.online,
      beat.in(unheard(m)),
      update(m, {
        ...replica, hlc: later(replica.hlc, beat.hlc), active: replica.active.union(Set(beat.sender)),
        peers: replica.peers.set(beat.sender, { heard: beat.hlc, stable: believed, tip: beat.tip }),
      }),
      events' = events, heartbeats' = heartbeats, parted' = parted,
    }
  }

  /// Pulls a tip with the events that it covers, and adopts it or joins with it.
  action Heal(m: Member, theirs: CommitId): bool = {
    val replica = replicas.get(m)
    val sides = tops(steps(replica.tip).union(steps(theirs)))
    val tip = if (sides.size() == 1) commits[sides.getOnlyElement()] else commitOn(rank(sides), NO_EVENT)
    all {
      replica.online,
      not(holds(replica.tip, theirs)),
      moveTo(m, learn(replica, commits[theirs].covered), tip),
      events' = events, heartbeats' = heartbeats, parted' = parted,
    }
  }

  action part(m: Member, replica: Replica): bool =
    all { update(m, replica), parted' = true, events' = events, heartbeats' = heartbeats }

  action Disconnect(m: Member): bool = part(m, { ...replicas.get(m), online: false, active: Set() })

  action Connect(m: Member): bool = all { not(replicas.get(m).online), part(m, { ...replicas.get(m), online: true }) }

  /// A peer falls silent, says farewell or blocks for too long. It may happen at any time.
  action timeOut(m: Member, peer: Member): bool =
    part(m, { ...replicas.get(m), active: replicas.get(m).active.exclude(Set(peer)) })

  // Schedules

  action anyWrite(m: Member): bool = {
    nondet cells = CELLS.powerset().exclude(Set(Set())).oneOf()
    nondet value = VALUES.oneOf()
    nondet jump = Set(0, 5).oneOf()
    all { events.keys().size() < MAX_EVENTS, Write(m, cells, value, jump) }
  }

  action anyExchange(m: Member): bool = any {
    Tick(m),
    all { ready(m) != Set(), nondet id = ready(m).oneOf() AddEvent(m, id) },
    all { unheard(m) != Set(), nondet beat = unheard(m).oneOf() Hear(m, beat) },
    all { heartbeats != Set(), nondet tip = heartbeats.map(beat => beat.tip).oneOf() Heal(m, tip) },
  }

  /// Messages are late or lost, but no member gives up on another.
  action stepTogether = {
    nondet m = MEMBERS.oneOf()
    nondet dice = 1.to(6).oneOf()
    if (dice == 1) any { anyWrite(m), Tick(m) } else anyExchange(m)
  }

  action step = {
    nondet m = MEMBERS.oneOf()
    nondet peer = MEMBERS.oneOf()
    nondet dice = 1.to(12).oneOf()
    if (dice == 1) Disconnect(m)
    else if (dice <= 3) timeOut(m, peer)
    else any { anyWrite(m), anyExchange(m), Connect(m) }
  }

  // Invariants

  /// Members that know the same steps have the same tip, whoever met whom
  /// first. With the same events too, they show the same data and conflicts.
  val agreement = tuples(MEMBERS, MEMBERS).forall(((a, b)) =>
    (a < b and recorded.get(a) == recorded.get(b)) implies and {
      replicas.get(a).tip == replicas.get(b).tip,
      replicas.get(a).known == replicas.get(b).known implies Current(a) == Current(b),
    })

  /// The data that the applied events' own writes give, without any merging.
  def written(applied: List[EventId]): Root =
    applied.foldl(EMPTY, (root, id) => {
      val event = events.get(id)
      CELLS.mapBy(c => (if (event.root.get(c) != event.base.get(c)) event.root else root).get(c))
    })

  /// On every member that has it, an event is wholly applied, once, or wholly parked.
  val noLoss = and {
    events.keys().forall(id => id.in(replicas.get(events.get(id).author).known)),
    MEMBERS.forall(m => {
      val state = Current(m)
      val known = replicas.get(m).known
      and {
        elements(state.applied).union(state.parked) == known,
        state.applied.length() + state.parked.size() == known.size(),
        state.root == written(state.applied),
      }
    }),
  }

  /// A step never leaves main.
  val historyStays = MEMBERS.forall(m => recorded.get(m) == history(replicas.get(m).tip))

  /// Nothing parks while each write was made with all earlier ones in view.
  val noFalseConflict = MEMBERS.forall(m => {
    val known = replicas.get(m).known
    known.forall(id => events.get(id).past == known.filter(other => other < id)) implies Current(m).parked == Set()
  })

  /// Members that stay connected make one line of steps.
  val noNeedlessFork = parted or tops(commits.indices()).size() == 1

  val safe = agreement and noLoss and historyStays and noFalseConflict and noNeedlessFork

  // Witnesses, which show that a simulation got far enough to mean something

  val sawSteps = commits.length() > 3
  val sawJoinPark = commits.indices().exists(id => isJoin(id) and commits[id].state.parked != Set())
  val sawStepOnJoin = commits.indices().exists(id => not(isJoin(id)) and commits[id].ancestors.exists(c => isJoin(c)))
  val sawSharedJoin = isJoin(replicas.get(0).tip) and replicas.get(0).tip == replicas.get(1).tip
}

/// The protocol as built.
module sound {
  import protocol(OWN_BASE = true).*
}

/// The protocol with the ancestor rule broken.
module wrongAncestor {
  import protocol(OWN_BASE = false).*
}
