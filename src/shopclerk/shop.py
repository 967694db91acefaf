"""A shop folder, opened: which adapter serves which port. It only constructs.

Each part is imported and made when it is first used, so that a command pays only for the parts that it needs.
"""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from contextvars import Context
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, TypeVar

from shopclerk.commerce.stored_settings import adopt_settings
from shopclerk.core.db import open_shop_database
from shopclerk.core.identity import Principal, customer_token, verify_customer
from shopclerk.core.jobs import Jobs
from shopclerk.core.machines import FolderEdits, SettingsReloader, open_signing_key, refresh_signing_key
from shopclerk.core.settings import Settings

if TYPE_CHECKING:
    from shopclerk.agents.column_suggestions import ColumnSuggester
    from shopclerk.agents.extensions import Extension, InstalledExtensions
    from shopclerk.agents.extensions.kinds import ExtensionKind
    from shopclerk.agents.guide import GuideStore
    from shopclerk.agents.guide.writer import GuideWriter
    from shopclerk.agents.memory import Memory
    from shopclerk.agents.merchant import Digest, MerchantDeps
    from shopclerk.agents.shopping import ShoppingDeps
    from shopclerk.agents.sql_views.views import SqlViews
    from shopclerk.agents.workspace import Sandbox, Workspace
    from shopclerk.catalog.catalog import Catalog
    from shopclerk.catalog.store import Listings
    from shopclerk.chat.conversation import Chat
    from shopclerk.chat.retention import Retention
    from shopclerk.commerce.carts import CartService, Checkout
    from shopclerk.commerce.demand import Demand
    from shopclerk.commerce.holdout import Holdouts
    from shopclerk.commerce.orders import OrderService
    from shopclerk.commerce.policies import Policies, PolicyDrafts
    from shopclerk.commerce.proposals import ChangeDrafts, Kind, ProposalDeps, Proposals
    from shopclerk.commerce.purchasing import Purchasing
    from shopclerk.commerce.reports import Reports
    from shopclerk.commerce.requests import RequestService
    from shopclerk.commerce.results import AssistantResults
    from shopclerk.commerce.sales import Popularity, Sales
    from shopclerk.commerce.shipping import Shipping
    from shopclerk.commerce.standing import StandingRequests
    from shopclerk.commerce.stock_alerts import StockAlerts
    from shopclerk.connectors.connector import Connector
    from shopclerk.connectors.platform import Platform
    from shopclerk.connectors.site import SiteImports
    from shopclerk.core.cards import Renderer
    from shopclerk.core.notices import Notifier
    from shopclerk.core.staff import Staff
    from shopclerk.engine.agent import Agent
    from shopclerk.engine.context import Deps
    from shopclerk.engine.model import Model, Purpose
    from shopclerk.engine.providers import Models
    from shopclerk.engine.releases import Releases
    from shopclerk.engine.runtimes import Runtime
    from shopclerk.engine.spending import ModelGuards, RateLimits, Spending

T = TypeVar("T")


class _Part(cached_property[T]):
    """A part that `Shop.load` makes, if nothing has used it before."""


class Shop:
    def __init__(
        self,
        folder: Path,
        settings: Settings,
        model: Model | str,
        memory_model: Model | str = "",
        connector: Connector | None = None,
        runtime: str = "",
        extensions: Sequence[Extension] = (),
        review_model: Model | str = "",
        lazy: bool = False,
    ) -> None:
        self._extensions, self._connector = extensions, connector
        self._models, self._runtime = (model, memory_model, review_model), settings.runtime.named(runtime)
        self.folder = folder
        self._data = data = folder / "data"
        data.mkdir(mode=0o700, exist_ok=True)
        self.settings = settings = settings.connected_to(connector.name) if connector else settings
        self._background: asyncio.Task[None] | None = None
        self._loaded = False

        # What every part stands on.
        self.database = database = open_shop_database(folder, settings.database_url)
        try:
            adopt_settings(database, settings)
            # The shop's site holds the first key, to sign customers in. It must be able to sign nothing else.
            self._customer_key = open_signing_key(database, "customer", data / "customer.key")
            self._server_key = open_signing_key(database, "server")
            self.edits = FolderEdits(database, folder)
            self.jobs = Jobs(database)
            self.reloader = SettingsReloader(self.edits, settings, self._use_live_settings)
            if extensions or not lazy:  # a mistake in an extension stops every command
                self.load()
        except BaseException:
            self.close()
            raise

    def load(self) -> None:
        """Makes every part now, so that a mistake stops the shop from opening and no request waits."""
        if not self._loaded:
            for name, member in vars(Shop).items():
                if isinstance(member, _Part):
                    getattr(self, name)
            self.extensions.verify(self._kinds, self._agents)
            self._schedule_work()
            self._loaded = True

    def _has_made(self, part: str) -> bool:
        return part in vars(self)

    # What the shop was opened with.

    @_Part
    def extensions(self) -> InstalledExtensions:
        from shopclerk.agents.extensions import InstalledExtensions
        from shopclerk.agents.memory import MEMORY_CARDS
        from shopclerk.agents.merchant import MERCHANT_CARDS
        from shopclerk.agents.shopping import SHOPPING_CARDS

        return InstalledExtensions(self._extensions, [SHOPPING_CARDS, MERCHANT_CARDS, MEMORY_CARDS])

    @_Part
    def connector(self) -> Connector:
        from shopclerk.connectors.platform import BUILT_IN_CONNECTOR
        from shopclerk.connectors.plugins import open_connector

        return self._connector or open_connector(self.settings, self._data) or BUILT_IN_CONNECTOR

    @_Part
    def models(self) -> Models:
        from shopclerk.engine.providers import Models

        return Models(self.settings, *self._models)

    @_Part
    def notifier(self) -> Notifier:
        from shopclerk.core.notices import Notifier

        return Notifier(self.settings.notify, self.jobs)

    @_Part
    def staff(self) -> Staff:
        from shopclerk.commerce.proposals import record_change
        from shopclerk.core.staff import Staff

        return Staff(self.database, self._server_key, record_change)

    # The store.

    @_Part
    def policies(self) -> Policies:
        from shopclerk.commerce.policies import Policies
        from shopclerk.commerce.shipping import shipping_copy

        settings = self.settings
        generated = partial(shipping_copy, settings)
        return Policies(self.folder / "policies", settings.policy_encodings, settings.currency, generated)

    @_Part
    def policy_drafts(self) -> PolicyDrafts:
        from shopclerk.commerce.policies import PolicyDrafts

        return PolicyDrafts(self.edits)

    @_Part
    def popularity(self) -> Popularity:
        from shopclerk.commerce.sales import Popularity

        self._finish_order_import()
        return Popularity(self.database)

    @_Part
    def guide(self) -> GuideStore:
        """It is made with the catalog, so that no search goes without it."""
        from shopclerk.agents.guide import GuideStore
        from shopclerk.catalog.catalog import Catalog

        catalog = Catalog(
            self.database,
            self._data / "index",
            self.settings.currency,
            self.settings.product_url,
            self.settings.search.synonyms,
            lambda: self.popularity.best_selling(),
        )
        guide = GuideStore(self.database, self.edits, catalog)
        guide.load()
        return guide

    @_Part
    def catalog(self) -> Catalog:
        return self.guide.catalog

    @_Part
    def platform(self) -> Platform:
        from shopclerk.connectors.platform import Platform

        self._finish_order_import()
        # The proposals are made from kinds that the platform adapts, so it can only call them later.
        return Platform(
            self.connector,
            self.settings,
            self.database,
            self.catalog,
            after_sync=lambda: self.proposals.match_uploads(),
        )

    def _finish_order_import(self) -> None:
        """Before anything reads orders: an import's process may have died after committing it."""
        from shopclerk.commerce.orders import OrderService

        OrderService(self.database, self.settings.currency).finish_import()

    @_Part
    def orders(self) -> OrderService:
        return self.platform.orders

    @_Part
    def carts(self) -> CartService:
        return self.platform.carts

    @_Part
    def shipping(self) -> Shipping:
        from shopclerk.commerce.shipping import Shipping

        return Shipping(self.settings, self.platform.shipping_rates)

    @_Part
    def checkout(self) -> Checkout:
        from shopclerk.chat.sessions import session_has_ended
        from shopclerk.commerce.carts import Checkout

        return Checkout(self.platform.carts, self._server_key, self.settings, session_has_ended)

    @_Part
    def after_sale(self) -> RequestService:
        from shopclerk.agents.memory import masked_for_staff
        from shopclerk.chat.store import plain_transcript
        from shopclerk.commerce.requests import RequestService

        return RequestService(
            self.database, self.settings, self.orders, self.notifier, plain_transcript, masked_for_staff
        )

    @_Part
    def demand(self) -> Demand:
        from shopclerk.commerce.demand import Demand

        return Demand(self.database)

    @_Part
    def stock_alerts(self) -> StockAlerts:
        from shopclerk.commerce.stock_alerts import StockAlerts

        return StockAlerts(self.settings, self.catalog, self.jobs, self.notifier)

    @_Part
    def sales(self) -> Sales:
        from shopclerk.commerce.sales import Sales

        self._finish_order_import()
        return Sales(self.database, self.settings)

    @_Part
    def results(self) -> AssistantResults:
        from shopclerk.commerce.results import AssistantResults

        return AssistantResults(self.database, self.settings, self.sales)

    @_Part
    def holdouts(self) -> Holdouts:
        from shopclerk.commerce.holdout import Holdouts

        return Holdouts(self.database, self.settings.currency)

    @_Part
    def reports(self) -> Reports:
        from shopclerk.commerce.reports import Reports

        return Reports(self.database, self.settings, self.jobs)

    @_Part
    def listings(self) -> Listings:
        from shopclerk.catalog.store import Listings

        return Listings(self.settings.currency, self.settings.product_url)

    @_Part
    def changes(self) -> ChangeDrafts:
        from shopclerk.commerce.proposals import ChangeDrafts

        sales_keep = self.connector.sales_keep if self.connector.source else "percent"
        return ChangeDrafts(self.settings, self.listings, self.sales, sales_keep, self.connector.codes)

    @_Part
    def purchasing(self) -> Purchasing:
        from shopclerk.commerce.purchasing import Purchasing

        return Purchasing(self.database, self.settings, self.sales, self.changes)

    @_Part
    def standing(self) -> StandingRequests:
        from shopclerk.commerce.standing import StandingRequests

        return StandingRequests(self.database, self.settings, self.sales, self.reports, self.notifier)

    @cached_property
    def _extension_kinds(self) -> list[ExtensionKind]:
        return self.extensions.kinds(self.database) if self._extensions else []

    @cached_property
    def _kinds(self) -> list[Kind]:
        kinds = self.platform.kinds([*self.changes.kinds(), *self.after_sale.kinds()])
        kinds = [*self.purchasing.kinds(kinds), *self.standing.kinds()]
        return kinds + [added.kind for added in self._extension_kinds]

    @_Part
    def proposals(self) -> Proposals:
        from shopclerk.commerce.proposals import Proposals

        return Proposals(self.database, self.settings, self._kinds, self.notifier.tell_staff)

    @_Part
    def proposal_deps(self) -> ProposalDeps:
        """For imports and exports, which need none of the merchant agent."""
        from shopclerk.commerce.proposals import ProposalDeps

        return ProposalDeps(
            self.settings, self.database, self.catalog, self.listings, self.changes, self.proposals
        )

    @_Part
    def retention(self) -> Retention:
        from shopclerk.agents.feedback import FeedbackHook
        from shopclerk.agents.memory import MemoryHook
        from shopclerk.agents.shopping import ORDER
        from shopclerk.agents.workspace import WorkspaceHook
        from shopclerk.chat.photos import PhotosHook
        from shopclerk.chat.retention import Retention
        from shopclerk.commerce.activity import ActivityHook
        from shopclerk.commerce.carts import CartsHook
        from shopclerk.commerce.demand import DemandHook
        from shopclerk.commerce.discounts import CodeUsesHook
        from shopclerk.commerce.holdout import HoldoutHook
        from shopclerk.commerce.orders import OrdersHook
        from shopclerk.commerce.requests import RequestsHook
        from shopclerk.commerce.results import ResultsHook
        from shopclerk.commerce.stock_alerts import StockAlertsHook

        settings = self.settings
        # Every feature that holds data on people. An erasure takes their locks in this order.
        hooks = [
            MemoryHook(settings),
            RequestsHook(settings),
            HoldoutHook(settings, self.orders),
            ResultsHook(self.orders),
            OrdersHook(self.orders, ORDER),
            CartsHook(settings),
            WorkspaceHook(),
            DemandHook(),
            StockAlertsHook(),
            CodeUsesHook(),
            ActivityHook(),
            PhotosHook(),
            FeedbackHook(),  # after the requests, as it looks for those that are gone
        ]
        return Retention(self.folder, settings, self.database, hooks)

    # Models and prompts.

    @_Part
    def usage(self) -> Spending:
        from shopclerk.engine.spending import Spending

        return Spending(self.database, self.settings, self._server_key, self.notifier)

    @_Part
    def rate_limits(self) -> RateLimits:
        from shopclerk.engine.spending import RateLimits

        return RateLimits(self.database, self.settings.server.per_minute, self._server_key)

    @_Part
    def _guards(self) -> ModelGuards:
        from shopclerk.engine.spending import ModelGuards

        return ModelGuards(self.usage)

    @_Part
    def runtime(self) -> Runtime:
        from shopclerk.agents.merchant import digest_schedule
        from shopclerk.engine.runtimes import Runtime

        schedule = digest_schedule(self.settings)
        return Runtime(self._runtime, self.models, self.database, schedule, self._server_key)

    @_Part
    def releases(self) -> Releases:
        from shopclerk.agents.prompt_files import built_in_prompts, check_background_prompts
        from shopclerk.engine.releases import Releases

        return Releases(
            self.database,
            self.folder / "prompts",
            built_in_prompts(),
            self.settings,
            self._agents,
            check_background_prompts,
            self.models.id("shopping"),
        )

    # What the agents work with.

    @_Part
    def memory(self) -> Memory:
        from shopclerk.agents.memory import EXTRACTION_JOB, Memory

        memory = Memory(
            self.database,
            self.settings,
            lambda connection, owner: self.retention.wipe(connection, owner),  # which loads every feature
            partial(self.model_for, "memory"),
            self.settings.memory.learn and self.models.has("memory"),
            self.releases.live,
            self.usage.client_accounts,
        )
        if memory.learns:
            self.jobs.handlers[EXTRACTION_JOB] = memory.work
        return memory

    @_Part
    def workspace(self) -> Workspace:
        from shopclerk.agents.workspace import Workspace

        return Workspace(self.database, self.settings.workspace)

    @_Part
    def sandbox(self) -> Sandbox:
        from shopclerk.agents.workspace import Sandbox

        return Sandbox(self.settings)

    @_Part
    def views(self) -> SqlViews:
        from shopclerk.agents.sql_views.views import SqlViews

        return SqlViews(self.database, self.settings, self.sales, self._data / "views", self._server_key)

    @_Part
    def desk(self) -> MerchantDeps:
        from shopclerk.agents.merchant import MerchantDeps
        from shopclerk.commerce.segments import Segments

        return MerchantDeps(
            settings=self.settings,
            database=self.database,
            catalog=self.catalog,
            listings=self.listings,
            changes=self.changes,
            proposals=self.proposals,
            sales=self.sales,
            results=self.results,
            holdouts=self.holdouts,
            demand=self.demand,
            stock_alerts=self.stock_alerts,
            memory=self.memory,
            workspace=self.workspace,
            sandbox=self.sandbox,
            views=self.views,
            segments=Segments(self.database, self.settings, self.sales, self.views.label_salt),
            releases=self.releases,
            reports=self.reports,
            purchasing=self.purchasing,
            standing=self.standing,
            after_sale=self.after_sale,
            model_for=self.model_for,
        )

    @_Part
    def site(self) -> SiteImports:
        from shopclerk.connectors.product_files import ProductImports
        from shopclerk.connectors.site import Network, SiteImports

        imports = ProductImports(self.folder, self.proposal_deps, synced=bool(self.platform.sync))
        return SiteImports(imports, self.policy_drafts, self.notifier, Network())

    @_Part
    def digest(self) -> Digest:
        from shopclerk.agents.merchant import DIGEST_JOB, Digest

        digest = Digest(self.desk)
        self.jobs.handlers[DIGEST_JOB] = digest.work
        return digest

    @_Part
    def guide_writer(self) -> GuideWriter:
        from shopclerk.agents.guide.writer import GuideWriter

        model = partial(self.plain_model_for, "memory")
        return GuideWriter(self.guide, self.settings, self.usage, model, self.releases.live)

    @_Part
    def column_suggester(self) -> ColumnSuggester:
        from shopclerk.agents.column_suggestions import ColumnSuggester

        return ColumnSuggester(self.settings, partial(self.plain_model_for, "memory"), self.releases.live)

    @_Part
    def writes_guide(self) -> bool:
        return self.settings.search.write_guide and self.models.has("memory")

    def _use_live_settings(self) -> None:
        if self._has_made("releases"):
            self.releases.refill_prompts()
        if self._has_made("guide"):
            self.catalog.use_product_url(self.settings.product_url)
        if self._has_made("listings"):
            self.listings.product_url = self.settings.product_url

    def _schedule_work(self) -> None:
        """The chores, each with the seconds between its runs."""
        from shopclerk.agents.merchant import write_scheduled
        from shopclerk.commerce.standing import STANDING_JOB
        from shopclerk.commerce.usage import tidy_usage
        from shopclerk.connectors.platform import BUILT_IN_CONNECTOR

        self.jobs.handlers[STANDING_JOB] = partial(
            self.standing.send, write=partial(write_scheduled, self.desk)
        )
        if self.extensions.write_elsewhere or self.connector is not BUILT_IN_CONNECTOR:
            self.jobs.chores.append((2, self.proposals.reconcile))
        self.jobs.chores += [
            (1, self.catalog.follow),
            (1, self.guide.follow),
            (1, self.policies.all),  # for the buttons on product cards
            (1, partial(asyncio.to_thread, self.refresh_keys)),
            (1, self.site.when_due),
            (5, self.proposals.catch_up),
            (5, partial(asyncio.to_thread, self.orders.finish_import)),
            (5, self.stock_alerts.sweep),
            (20, self.standing.sweep),
            (300, partial(tidy_usage, self.usage)),
            (300, self.rate_limits.tidy),
            (3600, self.results.tie_orders),
            (3600, self.retention.expire),
            (3600, partial(asyncio.to_thread, self.site.imports.uploads.expire_orders)),
            *self.runtime.chores(self.digest.fire),
        ]
        if self.writes_guide:
            self.jobs.chores.append((5, self.guide_writer.when_due))
        if self.platform.sync:
            self.jobs.chores.append((1, self.platform.sync.when_due))

    @classmethod
    def open(
        cls,
        folder: str | Path = ".",
        *,
        model: Model | str = "",
        memory_model: Model | str = "",
        review_model: Model | str = "",
        connector: Connector | None = None,
        runtime: str = "",
        extensions: Sequence[Extension] = (),
        lazy: bool = False,
    ) -> Self:
        """`model` is "PROVIDER:NAME" or "basic". Without it, shop.toml and then the environment decide.

        `memory_model` extracts facts. If `model` is an object and this is left out, none are extracted.
        `review_model` reviews the answers to customers, and is left out in the same way.
        `connector` takes the place of the one that shop.toml names, and is closed with the shop.
        `extensions` are added to those that shop.toml names.
        `runtime` is "built-in", "agent-sdk" or "managed". A model that is an object runs on the first.
        `lazy` leaves each part until it is first used. That is for a short command, and not for a server.
        """
        folder = Path(folder).resolve()
        settings = Settings.read(folder)
        if settings.extensions:
            from shopclerk.agents.extensions import load_extension

            extensions = [*(load_extension(name, folder) for name in settings.extensions), *extensions]
        shop = cls(folder, settings, model, memory_model, connector, runtime, extensions, review_model, lazy)
        shop.reloader.start()
        if shop._has_made("guide"):
            shop.guide.load()  # that may have brought another machine's
        shop.jobs.chores.append((1, shop.reloader.reload))
        return shop

    @cached_property
    def model(self) -> Model | None:
        return self.models.get("shopping")

    def model_for(self, purpose: Purpose) -> Model | None:
        """Every call that the shop pays for goes through a model from here."""
        from shopclerk.engine.spending import may_fall_back

        model = self.runtime.model(purpose)
        fallback = self.models.fallback if model and may_fall_back(purpose, self.settings) else None
        return model and self._guards.around(purpose, model, fallback)

    def plain_model_for(self, purpose: Purpose) -> Model | None:
        """Under the same cap, with no outside loop and no fallback."""
        model = self.models.get(purpose)
        return model and self._guards.around(purpose, model, None)

    async def customers_mode(self) -> Literal["model", "basic"]:
        """What a customer gets now, given the switch, the cap and the launch gate."""
        if not self.model or await self.usage.why_off(self.model.name, staff=False):
            return "basic"
        return "basic" if await self.releases.holds_back() else "model"

    @property
    def mode(self) -> Literal["model", "basic"]:
        return "model" if self.model else "basic"

    @cached_property
    def renderer(self) -> Renderer:
        from shopclerk.core.cards import Renderer

        return Renderer(self.extensions.templates, self.settings.zone, self.extensions.translate)

    @cached_property
    def shopping(self) -> Chat[ShoppingDeps]:
        return self._chat(self._shopping_agent(), "shopping")

    @cached_property
    def merchant(self) -> Chat[MerchantDeps]:
        return self._chat(self._merchant_agent(), "merchant")

    def _agents(self) -> list[Agent[Any]]:
        return [self._shopping_agent(), self._merchant_agent()]

    def _shopping_agent(self) -> Agent[ShoppingDeps]:
        from shopclerk.agents.shopping import ShoppingDeps, shopping_agent
        from shopclerk.catalog.outline import Outlines

        deps = ShoppingDeps(
            settings=self.settings,
            catalog=self.catalog,
            outlines=Outlines(self.database, self.catalog),
            carts=self.carts,
            checkout=self.checkout,
            shipping=self.shipping,
            orders=self.orders,
            policies=self.policies,
            demand=self.demand,
            stock_alerts=self.stock_alerts,
            popularity=self.popularity,
            proposals=self.proposals,
            after_sale=self.after_sale,
            memory=self.memory,
        )
        return self._extended(shopping_agent(deps))

    def _merchant_agent(self) -> Agent[MerchantDeps]:
        from shopclerk.agents.merchant import merchant_agent

        return self._extended(merchant_agent(self.desk))

    def _extended(self, agent: Agent[Deps]) -> Agent[Deps]:
        from shopclerk.agents.extensions import VisitDeps

        kinds = {added.own.name: added for added in self._extension_kinds}
        deps = VisitDeps(self.settings, self.catalog, self.policies, self.renderer, kinds)
        return self.extensions.extend(agent, deps)

    def _chat(self, agent: Agent[Deps], purpose: Purpose) -> Chat[Deps]:
        from shopclerk.agents.snapshot import start_snapshot
        from shopclerk.chat.conversation import Chat
        from shopclerk.chat.deps import ChatDeps

        deps = ChatDeps(
            agent=agent,
            model=self.model_for(purpose),
            database=self.database,
            renderer=self.renderer,
            settings=self.settings,
            releases=self.releases,
            background=partial(self.model_for, "memory"),
            photo_model=partial(self.plain_model_for, purpose),
            reviewer=self.model_for("review") if agent.review else None,
            switched_off=self.usage.switched_off,
            hooks=self.retention.hooks,
            start_snapshot=partial(start_snapshot, self.settings),
        )
        return Chat(deps)

    def refresh_keys(self) -> None:
        """Loads the signing keys that `new-key` has replaced. Background work does so once a second."""
        refresh_signing_key(self.database, "server", self._server_key)
        refresh_signing_key(self.database, "customer", self._customer_key, self._data / "customer.key")

    def customer_token(self, customer: Principal, seconds: int = 3600) -> str:
        return customer_token(self._customer_key, customer, seconds)

    def verify_customer(self, token: str) -> Principal:
        return verify_customer(self._customer_key, token)

    async def export(self, person: Principal) -> dict[str, Any]:
        """All that is held on a customer or a member of staff, as JSON."""
        return await self.retention.export(person)

    async def erase(self, person: Principal) -> dict[str, int]:
        """Removes their facts, conversations, cart, requests and queued jobs, and anonymises their orders."""
        return await self.retention.erase(person)

    def start_jobs(self) -> None:
        """Runs background work on this loop until `finish`, unless it is running already."""
        self.load()
        if not self._background or self._background.done():
            # With a context of its own, so that it isn't logged and traced as part of a request.
            self._background = asyncio.create_task(self.jobs.work(), context=Context())

    async def finish(self) -> None:
        """Waits for running turns, extracts their facts and closes the clients. Call it on their loop."""
        from shopclerk.agents.memory import EXTRACTION_JOB

        if self._background and self._background.cancel():
            await asyncio.wait([self._background])  # a job that was cut short goes back in the queue
        chats = [*filter(None, map(vars(self).get, ("shopping", "merchant")))]
        for chat in chats:
            await chat.finish()
        if self._has_made("memory") and self.memory.learns:
            if chats:  # a command that held no conversation leaves the server's to go quiet
                await self.database.write(self.memory.stop_waiting)
            await self.jobs.drain(EXTRACTION_JOB)
        if self._has_made("models"):
            await self.models.close()
        if self._has_made("runtime"):
            await self.runtime.close()
        if self._has_made("platform"):
            await self.platform.calls.settle()

    def close(self) -> None:
        if connector := vars(self).get("connector", self._connector):
            connector.close()
        if self._has_made("guide"):
            self.catalog.close()
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.finish()
        self.close()
