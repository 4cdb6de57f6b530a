-- Charges a pass's matches to the gates that let them through, and notes which gates held some back.
-- A repeat after a lost reply charges twice, which only delays a few matches.
--
-- ARGV[3]  JSON: a list of {gate, made, proposed, held, pause_ms}; the pause follows a probe
--! include gates

for _, use in ipairs(cjson.decode(ARGV[3])) do
  local g = gate(use.gate)
  if closed(g) then
    if use.gate == WORKERS_GATE then
      g.proposed = g.proposed + use.proposed
    else
      if use.made > g.room then g.probes, g.probe_at = g.probes + 1, now_ms + use.pause_ms end
      if use.held then g.lapses = max(g.lapses, now_ms + GATE_LINGERS_MS) end
    end
    g.room, g.held_at = max(g.room - use.made, 0), use.held and now_ms or g.held_at
    save_gate(use.gate, g)
  end
end
return finish(1)
