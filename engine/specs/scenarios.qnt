module scenarios {
  import protocol(OWN_BASE = true).* from "./protocol"

  action edit(m: Member, cell: str, value: int): bool = Write(m, Set(cell), value, 0)

  action receive(m: Member): bool = AddEvent(m, inOrder(ready(m)).head())

  /// m hears the newest heartbeat of `sender`.
  action hear(m: Member, sender: Member): bool = {
    val sent = heartbeats.filter(beat => beat.sender == sender)
    Hear(m, sent.filter(beat => sent.forall(other => other.hlc <= beat.hlc)).getOnlyElement())
  }

  action pull(m: Member, source: Member): bool = Heal(m, replicas.get(source).tip)

  action writeAlone(m: Member, cell: str, value: int): bool =
    Disconnect(m).then(edit(m, cell, value)).then(Tick(m)).then(Connect(m))

  def parkedAuthors(m: Member): Set[Member] = Current(m).parked.map(id => events.get(id).author)

  run differentCellsMergeTest =
    init.then(edit(0, "x", 1)).then(edit(1, "y", 2)).then(receive(0)).then(receive(1))
      .expect(safe and Set(0, 1).forall(m => Current(m).root == Map("x" -> 1, "y" -> 2)))

  run laterWriteParksWholeTest =
    init.then(edit(0, "x", 1)).then(Write(1, CELLS, 2, 0)).then(receive(0)).then(receive(1))
      .expect(safe and Set(0, 1).forall(m => Current(m).root == Map("x" -> 1, "y" -> 0) and parkedAuthors(m) == Set(1)))

  run restoredValueStaysTest =
    init.then(edit(0, "x", 1)).then(edit(0, "x", 0)).expect(safe and Current(0).root == EMPTY)

  run stepWaitsForEveryActivePeerTest =
    init.then(edit(0, "x", 1)).then(receive(1)).then(Tick(1)).then(hear(0, 1))
      .expect(stable(0) == Set())
      .then(receive(2)).then(Tick(2)).then(hear(0, 2)).then(Tick(0))
      .expect(safe and tentative(0) == Set())

  run heartbeatCountsOnlyOnceItsEventsAreHereTest =
    init.then(timeOut(0, 2)).then(Write(0, Set("x"), 1, 5)).then(edit(1, "y", 1))
      .then(receive(1)).then(Tick(1)).then(hear(0, 1))
      .expect(stable(0) == Set())
      .then(receive(0)).then(Tick(1)).then(hear(0, 1))
      .expect(safe and stable(0).size() == 2)

  run sideWithMorePeopleStandsTest =
    init.then(writeAlone(2, "x", 2))
      .then(writeAlone(0, "y", 1)).then(pull(1, 0)).then(writeAlone(1, "x", 1))
      .then(pull(2, 1))
      .expect(safe and Current(2).root.get("x") == 1 and parkedAuthors(2) == Set(2))

  run joinIsTheSameWhoeverMetFirstTest =
    init.then(writeAlone(0, "x", 1)).then(writeAlone(1, "x", 2)).then(writeAlone(2, "y", 1))
      .then(pull(0, 1)).then(pull(1, 2)).then(pull(2, 0)).then(pull(0, 1)).then(pull(1, 0))
      .expect(safe and MEMBERS.map(m => replicas.get(m).tip).size() == 1 and tipOf(0).parents.length() == 3)

  run holdRuleWaitsForTheJoinToBeAnnouncedTest =
    init.then(writeAlone(0, "x", 1)).then(writeAlone(1, "y", 1)).then(pull(0, 1))
      .then(Tick(0)).then(hear(1, 0)).then(edit(0, "x", 2))
      .then(receive(1)).then(receive(1)).then(Tick(1)).then(hear(0, 1))
      .expect(stable(0) == Set())
      .then(pull(1, 0)).then(Tick(0)).then(hear(1, 0)).then(Tick(1))
      .expect(safe and tentative(1) == Set())
}
