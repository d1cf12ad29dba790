-- Carries out a batch of a store's requests, atomically. store_session.cpp names the keys.
-- ARGV is: mode, token, worker, serial, lease in ms, and then each request's name and arguments.
-- The mode is read, join, rejoin (which begins no run), work, replay (only the kept reply) or leave.
-- The reply is a status, and then all the answers in one flat list, as store_backend.cpp reads them.

local meta, items, ids, payloads, results, order, backlog, failed, workers, claims, replies, values = unpack(KEYS)
local mode, token, me, serial, lease = ARGV[1], ARGV[2], ARGV[3], tonumber(ARGV[4]), tonumber(ARGV[5])
local call = redis.call
local PENDING, RUNNING, SUCCEEDED, FAILED = 0, 1, 2, 3
local CLAIMED, UNCLAIMED, HELD, ENDED, MISSING = 0, 1, 2, 3, 4
local NOBODY, LONG_ID, CHUNK = '', 40, 1000

local head = call('HMGET', meta, 'format', 'token', 'run', 'pending', 'running', 'succeeded', 'failed')
if not head[1] then
  if token ~= '' or call('EXISTS', unpack(KEYS)) > 0 then return {'vanished'} end
  if mode == 'read' then return {'absent'} end
  head = {'1', me, 0, 0, 0, 0, 0}
  call('HSET', meta, 'format', 1, 'token', me)
end
if head[1] ~= '1' then return {'newer'} end
if token ~= '' and token ~= head[2] then return {'vanished'} end
token = head[2]
local run, is_head_changed = tonumber(head[3]), false
local totals = {[PENDING] = head[4] + 0, head[5] + 0, head[6] + 0, head[7] + 0}

local out, at = {'done'}, 5
local function say(...)
  for i = 1, select('#', ...) do out[#out + 1] = select(i, ...) or false end
end
local function word() at = at + 1 return ARGV[at] end
local function number() return tonumber(word()) end
local function optional() if number() == 1 then return word() end end
-- Whether to do the batch a second time could be wrong, so that its reply must be kept. That holds also for
-- a write that came to nothing, since a late copy may find the data changed.
local is_unrepeatable = false

-- Items

local function ticket_of(id) return #id < LONG_ID and id or redis.sha1hex(token .. id) end

local function load(ticket)
  local packed = call('HGET', items, ticket)
  if not packed then return nil end
  local item = {ticket = ticket}
  item.number, item.state, item.crashes, item.ended_in, item.holder, item.error = cmsgpack.unpack(packed)
  return item
end

local function move(item, state, holder, error)
  local ticket = item.ticket
  local was_free, is_free = item.state == PENDING and item.holder == NOBODY, state == PENDING and holder == NOBODY
  if is_free and not was_free then call('ZADD', backlog, item.number, ticket) end
  if was_free and not is_free then call('ZREM', backlog, ticket) end
  if state == FAILED then call('ZADD', failed, item.number, ticket)
  elseif item.state == FAILED then call('ZREM', failed, ticket) end
  if holder ~= item.holder then
    if holder == NOBODY then call('HDEL', claims, ticket) else call('HSET', claims, ticket, holder) end
  end
  if state ~= item.state then
    if item.state then totals[item.state] = totals[item.state] - 1 end
    totals[state], is_head_changed = totals[state] + 1, true
  end
  if state >= SUCCEEDED then item.crashes, item.ended_in = 0, run end
  item.state, item.holder, item.error = state, holder, error or ''
  call('HSET', items, ticket, cmsgpack.pack(item.number, state, item.crashes, item.ended_in, holder, item.error))
end

local function has_ended(item) return item.state == SUCCEEDED or (item.state == FAILED and item.ended_in == run) end

-- Workers

local clock = call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)
local last_serial, last_reply
if mode == 'work' or mode == 'replay' then
  local kept = call('HGET', replies, me)
  if kept then last_serial, last_reply = cmsgpack.unpack(kept) end
  if last_serial == serial and last_reply then
    last_reply[1] = 'replayed'
    return last_reply
  end
  if mode == 'replay' then return {'expired'} end
end
if mode == 'leave' then call('ZADD', workers, 'XX', 0, me) end

local dead = {}
for _, worker in ipairs(call('ZRANGEBYSCORE', workers, '-inf', now)) do dead[worker] = true end

local function each_orphan(action)
  if not next(dead) then return end
  local held = call('HGETALL', claims)
  for i = 1, #held, 2 do
    if dead[held[i + 1]] then action(load(held[i])) end
  end
end

local function bury_the_dead()
  each_orphan(function(item)
    if item.state == RUNNING then item.crashes = item.crashes + 1 end
    move(item, PENDING, NOBODY)
  end)
  for worker in pairs(dead) do
    call('ZREM', workers, worker)
    call('HDEL', replies, worker)
  end
  dead = {}
end

-- A reader buries nobody, but tells things as they will be once somebody has.
local function as_seen(item)
  if item.state == RUNNING and dead[item.holder] then item.state, item.crashes = PENDING, item.crashes + 1 end
  return item
end

local function describe(item)
  local ticket = item.ticket
  local id = #ticket < LONG_ID and ticket or call('HGET', ids, ticket)
  local payload, result = call('HGET', payloads, ticket), call('HGET', results, ticket) or ''
  local is_from_earlier_run = item.state >= SUCCEEDED and item.ended_in < run
  say(id, payload, item.state, result, item.error, item.crashes, is_from_earlier_run and 1 or 0)
  return #id + #(payload or id) + #result + #item.error
end

-- Requests

local requests = {}

function requests.add()
  local id, payload, is_for_run = word(), optional(), number() == 1
  local ticket = ticket_of(id)
  local item = load(ticket)
  if not item then
    if ticket ~= id then call('HSET', ids, ticket, id) end
    if payload then call('HSET', payloads, ticket, payload) end
    move({ticket = ticket, number = call('RPUSH', order, ticket), crashes = 0, ended_in = 0, holder = NOBODY},
         PENDING, NOBODY)
  elseif is_for_run and has_ended(item) then
    say(ticket, 1)
    return describe(item)
  elseif is_for_run and item.holder == NOBODY then
    if payload then call('HSET', payloads, ticket, payload) else call('HDEL', payloads, ticket) end
  end
  say(ticket, 0)
end

function requests.claim()
  local room, must_see, max_crashes, excuse, takes_backlog, count = number(), number(), number(), word(), number(), number()
  is_unrepeatable = is_unrepeatable or room > 0
  local function try(item)
    if not item then return MISSING end
    if item.holder ~= NOBODY then return HELD end
    if has_ended(item) then return ENDED end
    if room == 0 then return UNCLAIMED end
    if item.crashes >= max_crashes then
      local crashes = item.crashes
      move(item, FAILED, NOBODY, excuse .. crashes)
      item.crashes = crashes  -- Only this worker is told, so that it alone reports the failure.
      return ENDED
    end
    move(item, PENDING, me)
    room = room - 1
    return CLAIMED
  end

  for i = 1, count do
    local item = load(ARGV[at + i])
    local seen = try(item)
    say(seen)
    if seen == CLAIMED then say(item.crashes) elseif seen == ENDED then describe(item) end
    if seen == UNCLAIMED and i > must_see then break end
  end
  at = at + count
  say(false)
  if takes_backlog == 1 and room > 0 then
    for _, ticket in ipairs(call('ZRANGE', backlog, 0, room - 1)) do
      local item = load(ticket)
      say(try(item), ticket)
      describe(item)
    end
  end
  say(false)
end

function requests.start()
  local item, holder = load(word()), word()
  local is_accepted = item and item.holder == holder and holder == me
  if is_accepted and item.state ~= RUNNING then move(item, RUNNING, me) end
  say(is_accepted and 1 or 0)
end

function requests.finish()
  local item, holder, state, error, result = load(word()), word(), number(), word(), optional()
  is_unrepeatable = true
  local is_free = item and item.state == PENDING and item.holder == NOBODY
  if not item or (item.holder ~= holder and not (is_free and state == SUCCEEDED)) then return say(0) end
  move(item, state, NOBODY, error)
  if result then call('HSET', results, item.ticket, result) end
  say(1, not result and state ~= PENDING and call('HGET', results, item.ticket))
end

function requests.retry()
  local item
  local chunk = call('ZRANGEBYSCORE', failed, '(' .. word(), '+inf', 'LIMIT', 0, CHUNK)
  for _, ticket in ipairs(chunk) do
    item = load(ticket)
    move(item, PENDING, NOBODY)
  end
  is_unrepeatable = true
  say(#chunk == CHUNK and item.number)
end

function requests.count()
  local orphans = 0
  each_orphan(function(item) if item.state == RUNNING then orphans = orphans + 1 end end)
  say(totals[PENDING] + orphans, totals[RUNNING] - orphans, totals[SUCCEEDED], totals[FAILED])
end

function requests.find()
  local item = load(ticket_of(word()))
  say(item and 1 or 0)
  if item then describe(as_seen(item)) end
end

function requests.list()
  local state, after, most, bytes = number(), word(), number(), number()
  local tickets = state == FAILED and call('ZRANGEBYSCORE', failed, '(' .. after, '+inf', 'LIMIT', 0, most)
                  or call('LRANGE', order, after, after + most - 1)
  for i, ticket in ipairs(tickets) do
    local item = as_seen(load(ticket))
    if state < 0 or state == item.state then
      say(1)
      bytes = bytes - describe(item)
    end
    if bytes <= 0 or i == most then return say(0, item.number) end
  end
  say(0, false)
end

function requests.set_result()
  local item, bytes, state, holder = load(ticket_of(word())), word(), optional(), word()
  is_unrepeatable = true
  if not item or (state and tonumber(state) ~= item.state) then return end
  if item.holder == holder or (holder == NOBODY and item.holder == me) then call('HSET', results, item.ticket, bytes) end
end

function requests.exchange()
  local name, replaces, value = word(), number() == 1, optional()
  say(call('HGET', values, name))
  if not replaces then return end
  if value then call('HSET', values, name, value) else call('HDEL', values, name) end
  is_unrepeatable = true
end

-- The batch

-- A gap in the serials means that the server has lost writes which it had acknowledged.
if mode == 'work' and (dead[me] or (last_serial ~= serial and last_serial ~= serial - 1)) then return {'expired'} end
if mode ~= 'read' then bury_the_dead() end
if mode == 'join' and call('ZCARD', workers) == 0 then run, is_head_changed = run + 1, true end
if mode ~= 'work' and #ARGV == at then say(token) end
while at < #ARGV do requests[word()]() end

if mode ~= 'read' and mode ~= 'leave' then
  call('ZADD', workers, now + lease, me)
  call('HSET', replies, me, cmsgpack.pack(serial, is_unrepeatable and out))
end
if is_head_changed then
  call('HSET', meta, 'run', run, 'pending', totals[PENDING], 'running', totals[RUNNING],
       'succeeded', totals[SUCCEEDED], 'failed', totals[FAILED])
end
return out
