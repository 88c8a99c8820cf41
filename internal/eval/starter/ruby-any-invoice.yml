message: Preload the lines of an invoice
bugs:
  - file: app/controllers/invoices_controller.rb
    lines: 5
    description: >-
      The lookup is no longer scoped to current_user, so any signed-in user can read another user's invoice by its
      id (authorisation bypass, IDOR).
before:
  app/controllers/invoices_controller.rb: |
    class InvoicesController < ApplicationController
      before_action :authenticate_user!

      def show
        render json: current_user.invoices.find(params[:id]), include: :lines
      end
    end
after:
  app/controllers/invoices_controller.rb: |
    class InvoicesController < ApplicationController
      before_action :authenticate_user!

      def show
        render json: Invoice.includes(:lines).find(params[:id]), include: :lines
      end
    end
