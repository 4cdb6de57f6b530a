-- Gates hold new matches back while they cannot be started. lifecycle/gates.py describes their fields.
--! keys gates

local WORKERS_GATE = '/workers'
-- A gate outlasts the last match that it held back by this long, so that a backlog cannot burst through.
local GATE_LINGERS_MS = 5000

local gates = {}

local function gate(name)
  if gates[name] == nil then
    local stored = call('HGET', K.gates, name)
    local g = stored and cjson.decode(stored)
    gates[name] = g and g.lapses > now_ms and g
  end
  return gates[name]
end

local function save_gate(name, g)
  gates[name] = g
  put(K.gates, name, g and cjson.encode(g))
end

local function closed(g) return g and (g.closed_at or INF) <= now_ms end

-- `values` is the JSON of the match's `split_by` attributes, or empty.
local function held_back(queue, region, values)
  local name = queue .. '\t' .. region
  return closed(gate(WORKERS_GATE)) or closed(values ~= '' and gate(name .. '\t' .. values) or gate(name))
end
